"""The layered record under each cell."""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ZERO, margin

BASEMENT_THICKNESS = real(1e7)  # m, so that it erodes like any bed and never runs out


def lay_basement(member: Record, cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.layer_start[i] = member.elevation[i]
        for k in range(cells.bed.shape[0]):
            cells.bed[k, i] = member.basement[k] * BASEMENT_THICKNESS


def move_surface(cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.z[i + margin(cells)] = cells.layer_start[i] + cells.rise[i]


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
    member: Record, cells: Record, result: Record, layer: int, sea_level: float
) -> None:
    """Halfway through the fresh layer."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        depth = sea_level - (cells.layer_start[i] + real(0.5) * cells.rise[i])
        result.water_depth[member.layer_interval[layer], i] += member.layer_share[layer] * depth


def bury(cells: Record, layer: int) -> None:
    """Close the fresh layer. Where it holds anything, it becomes the bed."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        laid = thickness_at(cells.fresh, i) > ZERO
        for k in range(cells.fresh.shape[0]):
            cells.stack[cells.bed_index[i], k, i] = cells.bed[k, i]
            if laid:
                cells.bed[k, i] = cells.stack[layer + 1, k, i] = cells.fresh[k, i]
                cells.fresh[k, i] = ZERO
        if laid:
            cells.bed_index[i] = layer + 1
        cells.layer_start[i] += cells.rise[i]
        cells.rise[i] = ZERO


def sum_intervals(member: Record, cells: Record, result: Record) -> None:
    lane, lanes = team()
    for layer in range(member.layer_interval.size):
        interval = member.layer_interval[layer]
        for k in range(cells.fresh.shape[0]):
            for i in range(lane, cells.rise.size, lanes):
                result.thickness[interval, k, i] += cells.stack[layer + 1, k, i]
    for i in range(lane, cells.rise.size, lanes):
        result.elevation[i] = cells.layer_start[i]
