"""A symmetric V-cycle in float32, from `work.load` to `work.guess`."""

from stratcal.backends.primitives import Record, at, barrier, columns, real, rows, team
from stratcal.models.aquifer.kernel.network import height, level_of, merged

# Two Jacobi sweeps with these weights are a Chebyshev polynomial that damps the rough modes.
BOLD, GENTLE = real(1.5), real(0.57)


def outflow(work: Record, head: Record, i: int, row: int) -> float:
    """Differences come first, as they are exact where a high permeability makes them small."""
    here = head[at(i)]
    return (
        work.east[at(i)] * (here - head[at(i + 1)])
        + work.east[at(i - 1)] * (here - head[at(i - 1)])
        + work.north[at(i)] * (here - head[at(i + row)])
        + work.north[at(i - row)] * (here - head[at(i - row)])
        + work.leak[at(i)] * here
    )


def cycle(shared: Record, work: Record) -> None:
    lane, lanes = team()
    last = shared.levels.shape[0] - 1
    for level in range(last):
        start, row, size = level_of(shared, level)
        for i in range(start + lane, start + size, lanes):
            work.spare[at(i)] = BOLD * work.inverse[at(i)] * work.load[at(i)]
        relax(work, work.spare, work.guess, GENTLE, start, row, size)
        for i in range(start + lane, start + size, lanes):
            work.spare[at(i)] = work.load[at(i)] - outflow(work, work.guess, i, row)
        barrier()
        if merged(shared, level)[0] == 2:  # a constant stride can be vectorised
            restrict(shared, work, level, 2)
        else:
            restrict(shared, work, level, 1)
        barrier()
    if lane == 0:
        only = level_of(shared, last)[0]
        work.guess[only] = work.inverse[only] * work.load[only]
    barrier()
    for level in range(last - 1, -1, -1):
        if merged(shared, level)[0] == 2:
            prolong(shared, work, level, 2)
        else:
            prolong(shared, work, level, 1)
        start, row, size = level_of(shared, level)
        relax(work, work.guess, work.spare, GENTLE, start, row, size)
        relax(work, work.spare, work.guess, BOLD, start, row, size)


def relax(
    work: Record, old: Record, new: Record, weight: float, start: int, row: int, size: int
) -> None:
    lane, lanes = team()
    barrier()
    for i in range(start + lane, start + size, lanes):
        excess = work.load[at(i)] - outflow(work, old, i, row)
        new[at(i)] = old[at(i)] + weight * work.inverse[at(i)] * excess
    barrier()


def restrict(shared: Record, work: Record, level: int, wide: int) -> None:
    (first_j, step_j), (first_i, step_i) = rows(), columns()
    start, row, _ = level_of(shared, level)
    coarse_start, coarse_row, _ = level_of(shared, level + 1)
    high = merged(shared, level)[1]
    once = real(0.25 * wide * high)  # the four corners of a narrower block coincide
    for j in range(first_j, height(shared, level) >> (high - 1), step_j):
        low, top = start + j * high * row, start + (j * high + high - 1) * row
        for i in range(first_i, row // wide, step_i):
            left, right = wide * i, wide * i + wide - 1
            corners = work.spare[at(low + left)] + work.spare[at(low + right)]
            corners += work.spare[at(top + left)] + work.spare[at(top + right)]
            work.load[at(coarse_start + j * coarse_row + i)] = once * corners


def prolong(shared: Record, work: Record, level: int, wide: int) -> None:
    (first_j, step_j), (first_i, step_i) = rows(), columns()
    start, row, _ = level_of(shared, level)
    coarse_start, coarse_row, _ = level_of(shared, level + 1)
    shift = merged(shared, level)[1] - 1
    for j in range(first_j, height(shared, level), step_j):
        for i in range(first_i, row // wide, step_i):
            change = work.guess[at(coarse_start + (j >> shift) * coarse_row + i)]
            for k in range(wide):
                work.guess[at(start + j * row + wide * i + k)] += change
