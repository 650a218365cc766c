"""The heads, by conjugate gradients in float32 that correct a solution held in float64."""

from stratcal.backends.primitives import Record, at, barrier, double, real, rolled, team, total
from stratcal.models.aquifer.kernel.multigrid import cycle, outflow
from stratcal.models.aquifer.kernel.network import level_of

ZERO = real(0)
MOST_ROUNDS, MOST_ITERATIONS = 5, 150
TOLERANCE = 2e-4  # all cells' imbalances together, over the flow of the weakest well
WEAKEST = 1e-4  # share of the flow below which a well no longer tightens the tolerance
DEEPEST_CUT = 1e-10  # of the imbalance in one round, beyond which float32 may underflow


def solve_heads(shared: Record, work: Record) -> bool:
    if team()[0] == 0:  # a corner cell may have two faces
        for n in range(rolled(shared.opening_cell.size)):
            if shared.opening_well[n] == work.flow.size:
                work.supply[shared.opening_cell[n]] += work.opening[n]
    barrier()
    for _ in range(rolled(MOST_ROUNDS)):
        imbalance = find_imbalance(shared, work)
        # Rounding parts the iteration's own imbalance from the true one, so allow for a gap.
        if imbalance < 2 * tolerated(shared, work):
            return True
        correct_heads(shared, work, DEEPEST_CUT * imbalance)
    return False


def discharge(shared: Record, work: Record, opening: int) -> float:
    """What leaves by a well's face. The spill, numbered after the wells, is at head 1."""
    outside = 1.0 if shared.opening_well[opening] == work.flow.size else 0.0
    return work.opening[opening] * (work.head[shared.opening_cell[opening]] - outside)


def tolerated(shared: Record, work: Record) -> float:
    lane, lanes = team()
    weakest, whole = 1e300, 0.0
    for well in range(rolled(work.flow.size)):
        flow = 0.0
        for n in range(lane, rolled(shared.opening_cell.size), lanes):
            if shared.opening_well[n] == well:
                flow += discharge(shared, work, n)
        flow = total(flow)
        weakest, whole = min(weakest, flow), whole + flow
    return TOLERANCE * max(weakest, WEAKEST * whole)


def find_imbalance(shared: Record, work: Record) -> float:
    lane, lanes = team()
    start, row, size = level_of(shared, 0)
    imbalance = 0.0
    for i in range(start + lane, start + size, lanes):
        excess = double(work.supply[at(i)]) - outflow(work, work.head, i, row)
        work.load[at(i)] = excess
        imbalance += abs(excess)
    return total(imbalance)


def correct_heads(shared: Record, work: Record, enough: float) -> None:
    lane, lanes = team()
    start, row, size = level_of(shared, 0)
    previous = 0.0
    for _ in range(MOST_ITERATIONS):
        cycle(shared, work)
        part = ZERO
        for i in range(start + lane, start + size, lanes):
            part += work.load[at(i)] * work.guess[at(i)]
        energy = total(part)
        kept = real(energy / previous) if previous > 0 else ZERO
        for i in range(start + lane, start + size, lanes):
            work.direction[at(i)] = work.guess[at(i)] + kept * work.direction[at(i)]
        barrier()
        part = ZERO
        for i in range(start + lane, start + size, lanes):
            change = outflow(work, work.direction, i, row)
            work.spare[at(i)] = change
            part += change * work.direction[at(i)]
        curvature = total(part)
        if energy <= 0 or curvature <= 0:
            return
        step, part, previous = real(energy / curvature), ZERO, energy
        for i in range(start + lane, start + size, lanes):
            work.head[at(i)] += double(step) * work.direction[at(i)]
        for i in range(start + lane, start + size, lanes):
            work.load[at(i)] -= step * work.spare[at(i)]
            part += abs(work.load[at(i)])
        if total(part) < max(tolerated(shared, work), enough):
            return
