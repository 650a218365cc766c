"""Fractional flow, from the volumes of stream tubes.

The tracer takes a tube's pore volume over its flow to cross it. A tube is a range of the stream
function, so each cell can share out its area among the tubes, and no streamline need be followed.
"""

from stratcal.backends.primitives import Record, at, barrier, columns, real, row_barrier, rows, team
from stratcal.models.aquifer.kernel.stream import stream_at

ZERO, HALF, ONE = real(0), real(0.5), real(1)
NARROWEST = real(1e-3)  # a piece's least range, in tubes
TINY = real(1e-12)
CHUNK = 16  # tubes are taken a whole vector at a time
LEAST_SHARE = 1e-12  # of the flow: keeps the scale of a dry well's tubes finite


def measure_tubes(shared: Record, work: Record, well: int) -> None:
    """Each row of lanes has a strip of sums, and each lane its own tubes in that."""
    (strip, step), (column, width), (lane, lanes) = rows(), columns(), team()
    strips, tubes = min(work.area.shape[0], step), work.area.shape[1]
    scale = tubes / max(work.flow[well], LEAST_SHARE * work.rate)
    if strip < strips:
        for tube in range(column, tubes, width):
            work.area[at(strip), tube] = ZERO
        for j in range(strip, work.stream.shape[0] - 1, strips):
            for piece in range(shared.pieces.size**2):
                sort_corners(shared, work, at(strip), j, piece, work.lowest[well], scale)
                row_barrier()
                share_areas(work, at(strip))
                row_barrier()
    barrier()
    pieces = (work.stream.shape[0] - 1) * (work.stream.shape[1] - 1) * shared.pieces.size**2
    for tube in range(lane, tubes, lanes):
        area = TINY
        for each in range(strips):
            area += work.area[each, tube]
        work.pace[tube + 1] = pieces / (scale * work.rate * area)
    barrier()


def sort_corners(
    shared: Record, work: Record, strip: int, j: int, piece: int, lowest: float, scale: float
) -> None:
    """A piece's area spreads over the stream function as a trapezium with knots at its corners."""
    along = shared.pieces.size
    x, y, side = piece % along / along, piece // along / along, 1 / along
    column, width = columns()
    for i in range(column, work.knots.shape[2], width):
        a = real((stream_at(work, j, i, x, y) - lowest) * scale)
        b = real((stream_at(work, j, i, x + side, y) - lowest) * scale)
        c = real((stream_at(work, j, i, x, y + side) - lowest) * scale)
        d = real((stream_at(work, j, i, x + side, y + side) - lowest) * scale)
        a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
        first, last = min(a, c), max(b, d)
        rise, top = min(max(a, c), min(b, d)) - first, max(max(a, c), min(b, d)) - first
        span = max(last - first, NARROWEST)
        work.knots[strip, 0, i], work.knots[strip, 1, i] = first, span
        work.knots[strip, 2, i], work.knots[strip, 3, i] = rise, top
        work.knots[strip, 4, i] = HALF / (rise + TINY)
        work.knots[strip, 5, i] = HALF / max(span - top, TINY)
        work.knots[strip, 6, i] = ONE / (HALF * (span + top - rise))


def share_areas(work: Record, strip: int) -> None:
    (column, width), tubes = columns(), work.area.shape[1]
    for i in range(work.knots.shape[2]):
        first, span = work.knots[strip, 0, i], work.knots[strip, 1, i]
        if first + span <= ZERO or first >= real(tubes):
            continue
        shape = (
            span,
            work.knots[strip, 2, i],
            work.knots[strip, 3, i],
            work.knots[strip, 4, i],
            work.knots[strip, 5, i],
        )
        height = work.knots[strip, 6, i]
        begin = max(int(max(first, ZERO)), 0) & -CHUNK
        end = min((int(min(first + span, real(tubes))) + CHUNK) & -CHUNK, tubes)
        for tube in range(begin + (column - begin) % width, end, width):
            x = work.edges[at(tube)] - first
            work.area[strip, at(tube)] += height * (area_to(x + ONE, shape) - area_to(x, shape))


def area_to(x: float, shape: tuple[float, float, float, float, float]) -> float:
    """Under a trapezium of height 1 that starts at 0."""
    span, rise, top, up, down = shape
    x = min(max(x, ZERO), span)
    rising, falling = min(x, rise), max(x - top, ZERO)
    return x - rising + rising * rising * up - falling * falling * down


def read_curve(shared: Record, work: Record, result: Record, well: int) -> None:
    """The pace, 1 / arrival time, is linear between the middles of tubes, and on to the ends."""
    lane, lanes = team()
    tubes = work.area.shape[1]
    if lane == 0:
        work.pace[0] = max(work.pace[1] + HALF * (work.pace[1] - work.pace[2]), ZERO)
        work.pace[-1] = max(work.pace[-2] + HALF * (work.pace[-2] - work.pace[-3]), ZERO)
    barrier()
    for gap in range(tubes + 1):
        quick, slow = (
            max(work.pace[gap], work.pace[gap + 1]),
            min(work.pace[gap], work.pace[gap + 1]),
        )
        slope = ONE / max(quick - slow, TINY)
        weight = real((0.5 if gap == 0 or gap == tubes else 1.0) / tubes)
        for time in range(lane, shared.paces.size, lanes):
            arrived = min(max((quick - shared.paces[time]) * slope, ZERO), ONE)
            work.curve[time] += weight * arrived
    for time in range(lane, shared.paces.size, lanes):
        result.curves[well, time], work.curve[time] = work.curve[time], ZERO
    barrier()
