"""The layered record under each cell."""

from stratcal.backends.primitives import Record, real, rolled, team, total
from stratcal.models.basin.kernel.common import ZERO, margin


def move_surface(cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.z[i + margin(cells)] = cells.span_start[i] + cells.rise[i]


def thickness_at(layer: Record, i: int) -> float:
    thickness = ZERO
    for k in range(layer.shape[0]):
        thickness += layer[k, i]
    return thickness


def expose_older_beds(cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        while thickness_at(cells.bed, i) <= ZERO and cells.bed_index[i] > 0:
            gone = cells.bed_index[i]
            cells.bed_index[i] = gone - 1
            for k in range(cells.bed.shape[0]):
                cells.stack[gone, k, i] = ZERO
                cells.bed[k, i] = cells.stack[gone - 1, k, i]


def drop_load(cells: Record, dt: float) -> None:
    """Lay down what is under way when time ends, so that no mass is lost."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        for k in range(cells.fresh.shape[0]):
            cells.fresh[k, i] += cells.inflow[k, i] * dt
            cells.rise[i] += cells.inflow[k, i] * dt


def note_water_depth(
    shared: Record, cells: Record, result: Record, span: int, sea_level: float
) -> None:
    """Given the span's mean sea level."""
    lane, lanes = team()
    layer = shared.span_layer[span]
    in_interval, in_layer = (
        result.water_depth[shared.layer_interval[layer]],
        cells.water_depth[layer],
    )
    for i in range(lane, cells.rise.size, lanes):
        surface = cells.span_start[i] + real(0.5) * cells.rise[i]
        depth = (real(sea_level) - surface) * shared.inside[i]
        in_interval[i] += shared.span_share[0, span] * depth
        in_layer[i] += shared.span_share[1, span] * depth


def end_span(cells: Record, layer: int) -> None:
    """Brings the stack up to date, and moves small sums into large ones."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        for k in range(cells.fresh.shape[0]):
            cells.stack[cells.bed_index[i], k, i] = cells.bed[k, i]
            cells.stack[layer + 1, k, i] = cells.fresh[k, i]
        for k in range(cells.lost.shape[0]):
            cells.all_lost[k, i] += cells.lost[k, i]
            cells.lost[k, i] = ZERO
        cells.span_start[i] += cells.rise[i]
        cells.rise[i] = ZERO


def bury(cells: Record, layer: int) -> None:
    """Close the fresh layer. Where it holds anything, it becomes the bed."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        if thickness_at(cells.fresh, i) > ZERO:
            cells.bed_index[i] = layer + 1
            for k in range(cells.fresh.shape[0]):
                cells.bed[k, i] = cells.fresh[k, i]
                cells.fresh[k, i] = ZERO


def sum_intervals(shared: Record, cells: Record, result: Record) -> None:
    lane, lanes = team()
    for layer in range(shared.layer_interval.size):
        interval = shared.layer_interval[layer]
        for k in range(cells.fresh.shape[0]):
            for i in range(lane, cells.rise.size, lanes):
                result.thickness[interval, k, i] += cells.stack[layer + 1, k, i]
    for i in range(lane, cells.rise.size, lanes):
        result.elevation[i] = cells.span_start[i]
    for k in range(rolled(cells.lost.shape[0])):
        lost = 0.0
        for i in range(lane, cells.rise.size, lanes):
            lost += cells.all_lost[k, i]
        result.outflow[k] = total(lost)
