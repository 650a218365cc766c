"""One member's history, step by step. A span is a layer, or a part of one."""

from collections.abc import Callable, Sequence

from stratcal.backends.primitives import Record, barrier, real
from stratcal.models.basin.kernel.balance import find_deposition, find_erosion, find_give, release
from stratcal.models.basin.kernel.bounds import bound_steps, fewest_steps
from stratcal.models.basin.kernel.common import NO, YES, ZERO, Moment
from stratcal.models.basin.kernel.pace import (
    is_too_costly,
    next_stretch,
    rescale_outflow,
    safe_step,
)
from stratcal.models.basin.kernel.points import (
    after_span,
    at_points,
    before_span,
    carry,
    feed,
    finish,
    grow,
    rebound,
    start,
)
from stratcal.models.basin.kernel.room import make_last_room, make_room
from stratcal.models.basin.kernel.routing import count_outflow, limit_water, receive, route_water
from stratcal.models.basin.kernel.strata import (
    bury,
    drop_load,
    end_span,
    expose_older_beds,
    move_surface,
    note_water_depth,
    sum_intervals,
)


def history_of(processes: Sequence[type]) -> Callable[..., None]:
    """`simulate`, with these processes acting at its points."""
    points = at_points(processes)
    return rebound(simulate, step=rebound(step, **points), **points)


def simulate(shared: Record, member: Record, cells: Record, result: Record) -> None:
    age, layer = shared.span_age[0], shared.span_layer[0]
    now = Moment(age, layer, ZERO, ZERO, 0)
    start(shared, member, cells, now)
    jolt = bound_steps(shared, member, cells)
    result.steps = fewest_steps(shared, cells)
    if result.steps > member.most_steps:
        result.too_costly = True
        return
    knot, taken, spans = 0, 0, shared.span_age.size
    longest, dt, foresight = cells.first_step[0], ZERO, ZERO
    for span in range(spans):
        if shared.span_age[span] != age:
            age = shared.span_age[span]
            longest = min(longest, cells.first_step[age])
        layer = shared.span_layer[span]
        time, end = shared.span_edges[span], shared.span_edges[span + 1]
        duration, finished, sea_level_sum = time - end, False, 0.0
        make_room(shared, cells, span)
        before_span(shared, member, cells, Moment(age, layer, real(duration), ZERO, 0))
        while not finished:
            steps, length, finished = next_stretch(time - end, longest)
            rescale_outflow(cells, dt / real(length))
            dt = real(length)
            for number in range(steps):
                knot, sea_level = sea_level_at(shared, member, time - (number + 0.5) * length, knot)
                sea_level_sum += sea_level * length
                step(shared, member, cells, Moment(age, layer, dt, sea_level, number), foresight)
            time -= steps * length
            longest, foresight = safe_step(member, cells, age, jolt, longest, length, steps)
            taken += steps
            if is_too_costly(shared, member, result, taken, time):
                result.too_costly = True
                return
        if span == spans - 1:
            barrier()
            receive(cells)
            drop_load(cells, dt)
        now = Moment(age, layer, real(duration), real(sea_level_sum / duration), 0)
        note_water_depth(shared, cells, result, span, now.sea_level)
        end_span(cells, layer)
        after_span(shared, member, cells, now)
        if span == spans - 1 or shared.span_layer[span + 1] != layer:
            bury(cells, layer)
    make_last_room(cells)
    finish(shared, member, cells, now)
    sum_intervals(shared, cells, result)


def step(shared: Record, member: Record, cells: Record, now: Moment, foresight: float) -> None:
    barrier()
    receive(cells)
    move_surface(cells)
    barrier()
    feed(shared, member, cells, now)
    grow(shared, member, cells, now)
    if foresight > 0:
        limit_water(cells, real(cells.all_water[now.age]))
    route_water(shared, cells, now.sea_level)
    carry(shared, member, cells, now)
    if foresight > 0:
        find_give(cells, foresight * now.dt)
        find_deposition(cells, YES)
        cut_through = find_erosion(member, cells, now.dt, YES)
        release(cells, now.dt, YES)
    else:
        find_deposition(cells, NO)
        cut_through = find_erosion(member, cells, now.dt, NO)
        release(cells, now.dt, NO)
    if cut_through:
        expose_older_beds(cells)
    count_outflow(cells, now.dt)


def sea_level_at(shared: Record, member: Record, time: float, knot: int) -> tuple[int, float]:
    """The knot before `time`, searching on from the last one, and the level."""
    curve = shared.sea_swings
    while knot + 2 < curve.shape[1] and curve[0, knot + 1] > time:
        knot += 1
    share = (curve[0, knot] - time) / (curve[0, knot] - curve[0, knot + 1])
    swing = curve[1, knot] + share * (curve[1, knot + 1] - curve[1, knot])
    return knot, real(member.sea_mean + member.sea_amplitude * swing)
