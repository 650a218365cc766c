"""The layered record under each cell."""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ZERO, margin

BASEMENT_THICKNESS = real(1e7)  # m, so that it erodes like any bed and never runs out


def lay_basement(member: Record, cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.span_start[i] = cells.datum[i] = member.elevation[i]
        for k in range(cells.bed.shape[0]):
            cells.bed[k, i] = member.basement[k] * BASEMENT_THICKNESS


def move_surface(cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.z[i + margin(cells)] = cells.span_start[i] + cells.rise[i]


def thickness_at(layer: Record, i: int) -> float:
    total = ZERO
    for k in range(layer.shape[0]):
        total += layer[k, i]
    return total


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
    member: Record, cells: Record, result: Record, span: int, sea_level: float
) -> None:
    """Given the span's mean sea level."""
    lane, lanes = team()
    layer = member.span_layer[span]
    in_interval, in_layer = (
        result.water_depth[member.layer_interval[layer]],
        cells.water_depth[layer],
    )
    for i in range(lane, cells.rise.size, lanes):
        depth = real(sea_level) - (cells.span_start[i] + real(0.5) * cells.rise[i])
        in_interval[i] += member.span_share[0, span] * depth
        in_layer[i] += member.span_share[1, span] * depth


def end_span(cells: Record, result: Record, layer: int) -> None:
    """Brings the stack up to date, and moves small sums into large ones."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        for k in range(cells.fresh.shape[0]):
            cells.stack[cells.bed_index[i], k, i] = cells.bed[k, i]
            cells.stack[layer + 1, k, i] = cells.fresh[k, i]
        for k in range(cells.lost.shape[0]):
            result.outflow[k, i] += cells.lost[k, i]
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


def sum_intervals(member: Record, cells: Record, result: Record) -> None:
    lane, lanes = team()
    for layer in range(member.layer_interval.size):
        interval = member.layer_interval[layer]
        for k in range(cells.fresh.shape[0]):
            for i in range(lane, cells.rise.size, lanes):
                result.thickness[interval, k, i] += cells.stack[layer + 1, k, i]
    for i in range(lane, cells.rise.size, lanes):
        result.elevation[i] = cells.span_start[i]
