"""One member's history, step by step. A span is a layer, or a part of one."""

from stratcal.backends.primitives import Record, barrier, real
from stratcal.models.basin.kernel.balance import find_deposition, find_give, settle
from stratcal.models.basin.kernel.loading import measure_load, set_sinking, settle_for_good
from stratcal.models.basin.kernel.pace import (
    is_too_costly,
    next_stretch,
    rescale_outflow,
    safe_step,
)
from stratcal.models.basin.kernel.production import STEPS_PER_SOUNDING, produce, sound_depths
from stratcal.models.basin.kernel.strata import (
    bury,
    drop_load,
    end_span,
    expose_older_beds,
    lay_basement,
    move_surface,
    note_water_depth,
    sum_intervals,
)
from stratcal.models.basin.kernel.transport import (
    count_outflow,
    feed_rain,
    feed_sources,
    find_capacities,
    limit_water,
    receive,
    route_water,
    stream_power,
)


def simulate(_shared: Record, member: Record, cells: Record, result: Record) -> None:
    lay_basement(member, cells)
    knot, age, taken, spans = 0, -1, 0, member.span_age.size
    longest, dt, foresight = member.first_step[0], real(0), real(0)
    for span in range(spans):
        if member.span_age[span] != age:
            age = member.span_age[span]
            longest = min(longest, member.first_step[age])
        set_sinking(member, cells, span, age)
        start, end = member.span_edges[span], member.span_edges[span + 1]
        now, finished, sea_level_sum = start, False, 0.0
        while not finished:
            steps, length, finished = next_stretch(now - end, longest)
            rescale_outflow(cells, dt / real(length))
            dt = real(length)
            for number in range(steps):
                knot, sea_level = sea_level_at(member, now - (number + 0.5) * length, knot)
                sea_level_sum += sea_level * length
                step(member, cells, age, sea_level, dt, foresight, number % STEPS_PER_SOUNDING == 0)
            now -= steps * length
            longest, foresight = safe_step(member, cells, age, longest, length, steps)
            taken += steps
            if is_too_costly(member, result, taken, now):
                result.too_costly = True
                return
        if span == spans - 1:
            barrier()
            receive(member, cells)
            drop_load(cells, dt)
        layer = member.span_layer[span]
        note_water_depth(member, cells, result, span, sea_level_sum / (start - end))
        end_span(cells, result, layer)
        measure_load(member, cells, layer)
        if span == spans - 1 or member.span_layer[span + 1] != layer:
            bury(cells, layer)
    settle_for_good(member, cells, member.span_layer[-1])
    sum_intervals(member, cells, result)


def step(
    member: Record,
    cells: Record,
    age: int,
    sea_level: float,
    dt: float,
    foresight: float,
    sound: bool,
) -> None:
    barrier()
    receive(member, cells)
    move_surface(cells)
    barrier()
    feed_sources(member, cells, age)
    barrier()
    feed_rain(member, cells, age, sea_level)
    if foresight > 0:
        limit_water(member, cells, age)
    if sound:
        sound_depths(member, cells, age, sea_level)
    produce(member, cells)
    route_water(member, cells, sea_level)
    stream_power(member, cells)
    find_capacities(member, cells)
    if foresight > 0:
        find_give(cells, foresight * dt)
        find_deposition(cells, True)
        cut_through = settle(member, cells, dt, True)
    else:
        find_deposition(cells, False)
        cut_through = settle(member, cells, dt, False)
    if cut_through:
        expose_older_beds(cells)
    count_outflow(cells, dt)


def sea_level_at(member: Record, age: float, knot: int) -> tuple[int, float]:
    """The knot before `age`, searching on from the last one, and the level."""
    curve = member.sea_level
    while knot + 2 < curve.shape[1] and curve[0, knot + 1] > age:
        knot += 1
    share = (curve[0, knot] - age) / (curve[0, knot] - curve[0, knot + 1])
    return knot, real(curve[1, knot] + share * (curve[1, knot + 1] - curve[1, knot]))
