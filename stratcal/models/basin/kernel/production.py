"""Carbonates and evaporites that grow in place."""

from stratcal.backends.primitives import Record, team
from stratcal.models.basin.kernel.common import ZERO, flushed, margin

# Depth changes little from step to step, and reading the curves costs a third of one. The number is
# odd so that it does not sample one side of a surface that alternates.
STEPS_PER_SOUNDING = 5


def sound_depths(member: Record, cells: Record, age: int, sea_level: float) -> None:
    """The growth in clear water. A sum of ramps vectorises, where a search would not."""
    lane, lanes = team()
    for p in range(member.tolerance.size):
        for i in range(lane, cells.rise.size, lanes):
            depth = sea_level - cells.z[i + margin(cells)]
            efficiency = ZERO
            for knot in range(member.knot_gradient.shape[1]):
                top, base = member.knot_depth[p, knot], member.knot_depth[p, knot + 1]
                efficiency += member.knot_gradient[p, knot] * min(
                    max(depth - top, ZERO), base - top
                )
            growth = flushed(efficiency * member.growth[age, p] * member.zone[p, i])
            # Below the last knot the ramps cancel only to rounding.
            cells.clear_growth[p, i] = growth if depth < member.knot_depth[p, -1] else ZERO


def produce(member: Record, cells: Record) -> None:
    lane, lanes = team()
    clastics = cells.inflow.shape[0] - member.tolerance.size
    for i in range(lane, cells.rise.size, lanes):
        turbidity = ZERO
        for k in range(clastics):
            turbidity += cells.inflow[k, i]
        for p in range(member.tolerance.size):
            clarity = member.tolerance[p] / (member.tolerance[p] + turbidity)
            cells.inflow[clastics + p, i] += cells.clear_growth[p, i] * clarity
