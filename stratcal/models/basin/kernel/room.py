"""The room that processes such as compaction and flexure add to the subsidence.

They need the whole pile, so they measure it once in each span. The next span then makes up what is
owed, and goes on at the last one's rate, which is accurate to second order.
"""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ZERO

FARTHEST_FORECAST = 2.0  # spans of the last one's length


def make_room(shared: Record, cells: Record, span: int) -> None:
    """Starts the span's `sinking`, and clears `room_due` for the processes to add up anew."""
    lane, lanes = team()
    duration = shared.span_edges[span] - shared.span_edges[span + 1]
    last = shared.span_edges[max(span - 1, 0)] - shared.span_edges[max(span, 1)]
    ahead, length = real(min(duration / last, FARTHEST_FORECAST)), real(duration)
    for i in range(lane, cells.rise.size, lanes):
        due = cells.room_due[i]
        room = due + ahead * (due - cells.room_last_due[i]) - cells.room_made[i]
        cells.sinking[i] = room / length
        cells.room_made[i] += room
        cells.room_last_due[i], cells.room_due[i] = due, ZERO


def make_last_room(cells: Record) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.span_start[i] -= cells.room_due[i] - cells.room_made[i]
