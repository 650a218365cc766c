"""One member's history, step by step."""

from stratcal.backends.primitives import Record, barrier, real
from stratcal.models.basin.kernel.balance import find_deposition, settle
from stratcal.models.basin.kernel.pace import next_stretch, rescale_outflow, safe_step
from stratcal.models.basin.kernel.production import STEPS_PER_SOUNDING, produce, sound_depths
from stratcal.models.basin.kernel.strata import (
    bury,
    drop_load,
    expose_older_beds,
    lay_basement,
    move_surface,
    note_water_depth,
    sum_intervals,
)
from stratcal.models.basin.kernel.transport import (
    feed_sources,
    find_capacities,
    receive,
    route_water,
    stream_power,
)


def simulate(_shared: Record, member: Record, cells: Record, result: Record) -> None:
    lay_basement(member, cells)
    knot, age, longest, dt = 0, -1, member.first_step[0], real(0)
    for layer in range(member.layer_age.size):
        if member.layer_age[layer] != age:
            age = member.layer_age[layer]
            longest = min(longest, member.first_step[age])
        now, finished, first_knot = member.layer_edges[layer], False, knot
        while not finished:
            if longest < member.shortest_step:
                result.too_stiff = True
                return
            steps, length, finished = next_stretch(now - member.layer_edges[layer + 1], longest)
            rescale_outflow(cells, dt / real(length))
            dt = real(length)
            for number in range(steps):
                knot, sea_level = sea_level_at(member, now - (number + 0.5) * length, knot)
                step(member, cells, age, sea_level, dt, number % STEPS_PER_SOUNDING == 0)
            now -= steps * length
            longest = min(
                safe_step(member, cells, longest, length, steps), member.longest_step[age]
            )
        if layer == member.layer_age.size - 1:
            receive(member, cells)
            drop_load(cells, dt)
        middle = 0.5 * (member.layer_edges[layer] + member.layer_edges[layer + 1])
        note_water_depth(member, cells, result, layer, sea_level_at(member, middle, first_knot)[1])
        bury(cells, layer)
    sum_intervals(member, cells, result)


def step(member: Record, cells: Record, age: int, sea_level: float, dt: float, sound: bool) -> None:
    barrier()
    receive(member, cells)
    move_surface(cells)
    barrier()
    feed_sources(member, cells, age)
    barrier()
    if sound:
        sound_depths(member, cells, age, sea_level)
    produce(member, cells)
    route_water(member, cells, sea_level)
    stream_power(member, cells)
    find_capacities(member, cells)
    find_deposition(cells)
    if settle(member, cells, age, dt):
        expose_older_beds(cells)


def sea_level_at(member: Record, age: float, knot: int) -> tuple[int, float]:
    """The knot before `age`, searching on from the last one, and the level."""
    curve = member.sea_level
    while knot + 2 < curve.shape[1] and curve[0, knot + 1] > age:
        knot += 1
    share = (curve[0, knot] - age) / (curve[0, knot] - curve[0, knot + 1])
    return knot, real(curve[1, knot] + share * (curve[1, knot + 1] - curve[1, knot]))
