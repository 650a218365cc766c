"""One member's history, step by step."""

from stratcal.backends.primitives import Record, barrier, real, team
from stratcal.models.basin.kernel.balance import find_deposition, settle
from stratcal.models.basin.kernel.common import margin
from stratcal.models.basin.kernel.production import STEPS_PER_SOUNDING, produce, sound_depths
from stratcal.models.basin.kernel.strata import (
    bury,
    drop_load,
    expose_older_beds,
    lay_basement,
    move_surface,
    sum_intervals,
)
from stratcal.models.basin.kernel.transport import (
    feed_sources,
    find_capacities,
    receive,
    route_water,
    stream_power,
)


def simulate(member: Record, cells: Record, result: Record) -> None:
    lay_basement(member, cells)
    knot, dt = 0, real(0)
    for layer in range(member.layer_steps.size):
        age, steps = member.layer_age[layer], member.layer_steps[layer]
        start = member.layer_edges[layer]
        duration = (start - member.layer_edges[layer + 1]) / steps
        if real(duration) != dt:
            rescale_outflow(cells, dt / real(duration))
            dt = real(duration)
        for step in range(steps):
            knot, sea_level = sea_level_at(member, start - (step + 0.5) * duration, knot)
            barrier()
            receive(member, cells)
            move_surface(cells)
            barrier()
            feed_sources(member, cells, age)
            barrier()
            if step % STEPS_PER_SOUNDING == 0:
                sound_depths(member, cells, age, sea_level)
            produce(member, cells)
            route_water(member, cells, sea_level)
            stream_power(member, cells)
            find_capacities(member, cells)
            find_deposition(cells)
            if settle(member, cells, age, dt):
                expose_older_beds(cells)
        if layer == member.layer_steps.size - 1:
            barrier()
            receive(member, cells)
            drop_load(cells, dt)
        bury(cells, layer)
    sum_intervals(member, cells, result)


def sea_level_at(member: Record, age: float, knot: int) -> tuple[int, float]:
    """The knot before `age`, searching on from the last one, and the level."""
    curve = member.sea_level
    while knot + 2 < curve.shape[1] and curve[0, knot + 1] > age:
        knot += 1
    share = (curve[0, knot] - age) / (curve[0, knot] - curve[0, knot + 1])
    return knot, real(curve[1, knot] + share * (curve[1, knot + 1] - curve[1, knot]))


def rescale_outflow(cells: Record, factor: float) -> None:
    """What is under way is held as a rate, so a new step length must not change its mass."""
    lane, lanes = team()
    for k in range(cells.inflow.shape[0]):
        for i in range(lane, cells.rise.size, lanes):
            cells.per_land_drop[k, i + margin(cells)] *= factor
            cells.per_sea_drop[k, i + margin(cells)] *= factor
