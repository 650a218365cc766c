"""One member's run, from its weights to its curves and heads."""

from stratcal.backends.primitives import Record, barrier, rolled, team
from stratcal.models.aquifer.kernel.field import expand_field
from stratcal.models.aquifer.kernel.flow import solve_heads
from stratcal.models.aquifer.kernel.network import connect_cells, connect_levels
from stratcal.models.aquifer.kernel.stream import integrate_fluxes
from stratcal.models.aquifer.kernel.tubes import measure_tubes, read_curve
from stratcal.models.aquifer.kernel.upscaling import upscale


def simulate(shared: Record, member: Record, work: Record, result: Record) -> None:
    lane, lanes = team()
    if not expand_field(shared, member, work):
        return
    barrier()
    upscale(shared, work)
    barrier()
    connect_cells(shared, work)
    connect_levels(shared, work)
    if not solve_heads(shared, work):
        return
    for tube in range(lane, work.edges.size, lanes):
        work.edges[tube] = tube
    integrate_fluxes(shared, work)
    for well in range(rolled(work.flow.size)):
        measure_tubes(shared, work, well)
        read_curve(shared, work, result, well)
    read_heads(shared, work, result)
    result.solved = True


def read_heads(shared: Record, work: Record, result: Record) -> None:
    lane, lanes = team()
    for point in range(lane, result.heads.size, lanes):
        for k in range(shared.point_cell.shape[1]):
            head = work.head[shared.point_cell[point, k]]
            result.heads[point] += shared.point_weight[point, k] * head
