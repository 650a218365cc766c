"""The conductances between cells, on the grid and on each coarser level of the multigrid."""

from stratcal.backends.primitives import Record, at, barrier, columns, real, rolled, rows, team

ZERO, ONE, TWO = real(0), real(1), real(2)


def level_of(shared: Record, level: int) -> tuple[int, int, int]:
    """Where it starts, the length of its rows, and its size."""
    start, row = shared.levels[level, 0], shared.levels[level, 1]
    return start, row, row * height(shared, level)


def height(shared: Record, level: int) -> int:
    return shared.levels[level, 2]


def merged(shared: Record, level: int) -> tuple[int, int]:
    """How many of its cells make one of the next level, along x and y: one or two."""
    return shared.levels[level, 3], shared.levels[level, 4]


def connect_cells(shared: Record, work: Record) -> None:
    (first_j, step_j), (first_i, step_i), (lane, lanes) = rows(), columns(), team()
    ny, nx = work.stream.shape[0] - 1, work.stream.shape[1] - 1
    start, row, _ = level_of(shared, 0)
    for j in range(first_j, ny, step_j):
        for i in range(first_i, nx - 1, step_i):
            pair = work.resistance[0, at(j * nx + i)] + work.resistance[0, at(j * nx + i + 1)]
            work.east[at(start + j * row + i)] = TWO / pair
    for j in range(first_j, ny - 1, step_j):
        for i in range(first_i, nx, step_i):
            pair = work.resistance[1, at(j * nx + i)] + work.resistance[1, at(j * nx + i + nx)]
            work.north[at(start + j * row + i)] = TWO / pair
    for n in range(lane, rolled(shared.opening_cell.size), lanes):
        cell, axis = shared.opening_cell[n], shared.opening_edge[n] % 2
        resistance = work.resistance[axis, (cell - start) // row * nx + (cell - start) % row]
        work.opening[n] = TWO * shared.opening_share[n] / resistance
    barrier()


def connect_levels(shared: Record, work: Record) -> None:
    lane, lanes = team()
    for level in range(rolled(shared.levels.shape[0] - 1)):
        merge_faces(shared, work, level)
        barrier()
    for level in range(lane, rolled(shared.levels.shape[0]), lanes):
        open_level(shared, work, level)
    barrier()
    for level in range(rolled(shared.levels.shape[0])):
        start, row, size = level_of(shared, level)
        for i in range(start + lane, start + size, lanes):
            whole = work.east[at(i)] + work.east[at(i - 1)] + work.leak[at(i)]
            whole += work.north[at(i)] + work.north[at(i - row)]
            work.inverse[at(i)] = ONE / whole if whole > ZERO else ZERO
    barrier()


def merge_faces(shared: Record, work: Record, level: int) -> None:
    """Faces side by side add up, and conduct less over the longer way between centres."""
    (first_j, step_j), (first_i, step_i) = rows(), columns()
    start, row, _ = level_of(shared, level)
    coarse_start, coarse_row, _ = level_of(shared, level + 1)
    wide, high = merged(shared, level)
    for_east, for_north = real(0.5 * high / wide), real(0.5 * wide / high)
    for j in range(first_j, height(shared, level) // high, step_j):
        for i in range(first_i, row // wide, step_i):
            first, to = start + j * high * row + i * wide, at(coarse_start + j * coarse_row + i)
            right, top = first + wide - 1, first + (high - 1) * row
            last = at(top + wide - 1)
            work.east[to] = for_east * (work.east[at(right)] + work.east[last])
            work.north[to] = for_north * (work.north[at(top)] + work.north[last])


def open_level(shared: Record, work: Record, level: int) -> None:
    wide, high = 1, 1  # the finest cells in one of this level's
    for finer in range(level):
        wide, high = wide * merged(shared, finer)[0], high * merged(shared, finer)[1]
    finest_start, finest_row, _ = level_of(shared, 0)
    start, row, _ = level_of(shared, level)
    for n in range(rolled(shared.opening_cell.size)):
        cell = shared.opening_cell[n] - finest_start
        j, i = cell // finest_row // high, cell % finest_row // wide
        way = real(high if shared.opening_edge[n] % 2 else wide)
        work.leak[start + j * row + i] += work.opening[n] / way
