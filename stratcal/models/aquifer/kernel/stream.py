"""The stream function at the cells' corners: its contours are the streamlines."""

from stratcal.backends.primitives import Record, at, barrier, rolled, team
from stratcal.models.aquifer.kernel.flow import discharge
from stratcal.models.aquifer.kernel.network import level_of

WEST, SOUTH, EAST = 0, 1, 2  # edges as `opening_edge` numbers them; odd ones face along y


def integrate_fluxes(shared: Record, work: Record) -> None:
    """Going anticlockwise from the south-west corner, it rises by what leaves the aquifer."""
    lane, lanes = team()
    if lane == 0:
        follow_boundary(shared, work)
    barrier()
    start, row, _ = level_of(shared, 0)
    ny, nx = work.stream.shape[0] - 1, work.stream.shape[1] - 1
    for j in range(ny - 1):
        for i in range(lane, nx - 1, lanes):
            west = start + j * row + i
            flux = work.east[at(west)] * (work.head[at(west)] - work.head[at(west + 1)])
            work.stream[at(j + 1), at(i + 1)] = work.stream[j, at(i + 1)] + flux
    barrier()


def follow_boundary(shared: Record, work: Record) -> None:
    """The stream function on the edges, and the range of it that each well takes."""
    start, row, _ = level_of(shared, 0)
    ny, nx = work.stream.shape[0] - 1, work.stream.shape[1] - 1
    level = 0.0
    for well in range(work.flow.size):
        work.lowest[well] = 1e300
    for n in range(rolled(shared.opening_cell.size)):
        flux, well, edge = (
            discharge(shared, work, n),
            shared.opening_well[n],
            shared.opening_edge[n],
        )
        j, i = (shared.opening_cell[n] - start) // row, (shared.opening_cell[n] - start) % row
        if edge == SOUTH:
            work.stream[0, i + 1] += flux
        elif edge == EAST:
            work.stream[j + 1, nx] += flux
        elif edge == WEST:
            work.stream[j + 1, 0] -= flux
        elif i < nx - 1:  # the north-east corner is reached by the east edge
            work.stream[ny, i + 1] -= flux
        if well < work.flow.size:
            work.lowest[well] = min(work.lowest[well], level)
            work.flow[well] += flux
            work.rate += flux
        level += flux
    for i in range(nx):
        work.stream[0, i + 1] += work.stream[0, i]
    for j in range(ny):
        work.stream[j + 1, 0] += work.stream[j, 0]
        work.stream[j + 1, nx] += work.stream[j, nx]
    for i in range(nx - 1):
        work.stream[ny, i + 1] += work.stream[ny, i]


def stream_at(work: Record, j: int, i: int, x: float, y: float) -> float:
    """Within a cell it is bilinear, as the velocity is linear between opposite faces."""
    south = (1 - x) * work.stream[at(j), i] + x * work.stream[at(j), i + 1]
    north = (1 - x) * work.stream[at(j + 1), i] + x * work.stream[at(j + 1), i + 1]
    return (1 - y) * south + y * north
