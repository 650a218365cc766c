"""Accommodation: tectonic subsidence, and the room that compaction and flexure add to it.

Those two need the whole pile, so they are measured once in each span. The next span then makes up
what is owed, and goes on at the last one's rate, which is accurate to second order.
"""

from stratcal.backends.primitives import Record, barrier, real, team
from stratcal.models.basin.kernel.common import ZERO
from stratcal.models.basin.kernel.compaction import compact
from stratcal.models.basin.kernel.flexure import bend_plate
from stratcal.models.basin.kernel.strata import thickness_at

FARTHEST_FORECAST = 2.0  # spans of the last one's length


def set_sinking(member: Record, cells: Record, span: int, age: int) -> None:
    lane, lanes = team()
    duration = member.span_edges[span] - member.span_edges[span + 1]
    last = member.span_edges[max(span - 1, 0)] - member.span_edges[max(span, 1)]
    ahead, length = real(min(duration / last, FARTHEST_FORECAST)), real(duration)
    for i in range(lane, cells.rise.size, lanes):
        room = cells.room_due[i] + ahead * cells.room_gained[i] - cells.room_made[i]
        cells.sinking[i] = member.subsidence[age, i] + room / length
        cells.room_made[i] += room
        cells.datum[i] -= member.subsidence[age, i] * length


def measure_load(member: Record, cells: Record, layer: int) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.room_gained[i] = -cells.room_due[i]
        cells.room_due[i] = ZERO
        for k in range(cells.laid.shape[0]):
            cells.laid[k, i] = ZERO
    for bed in range(1, layer + 2):
        beds = cells.stack[bed]
        for k in range(cells.laid.shape[0]):
            for i in range(lane, cells.rise.size, lanes):
                cells.laid[k, i] += beds[k, i]
    compact(member, cells, layer, False)
    if cells.deepest.size:
        for i in range(lane, cells.rise.size, lanes):
            cells.room_due[i] += thickness_at(cells.laid, i) - cells.depth[i]
    flex(member, cells)
    for i in range(lane, cells.rise.size, lanes):
        cells.room_gained[i] += cells.room_due[i]


def flex(member: Record, cells: Record) -> None:
    lane, lanes = team()
    width, count = member.row.size, cells.plate[0].size
    barrier()
    for i in range(lane, count, lanes):
        near = member.nearest_inside[i]  # or a mask would stand for a hole in the load
        gained = cells.span_start[near] + cells.room_made[near] - cells.datum[near]
        worn_basement, load = thickness_at(cells.laid, near) - gained, ZERO
        for k in range(cells.laid.shape[0]):
            load += member.weight[k] * (cells.laid[k, near] - member.basement[k] * worn_basement)
        cells.plate[0, i // width, i % width] = load
    bend_plate(member, cells)
    for i in range(lane, count, lanes):
        if member.nearest_inside[i] == i:
            cells.room_due[i] += cells.plate[0, i // width, i % width]


def settle_for_good(member: Record, cells: Record, layer: int) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.span_start[i] -= cells.room_due[i] - cells.room_made[i]
    compact(member, cells, layer, True)
