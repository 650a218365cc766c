"""Bounds on the time step that follow from a member's coefficients.

Within them `pace.py` shortens the step further where rivers gather.
"""

from stratcal.backends.primitives import Record, barrier, double, real, rolled, team
from stratcal.models.basin.kernel.common import FLATTEST, LAND, ONE, SEA, ZERO

FEWEST_STEPS = 9000  # in a run, so that the one-step lag between neighbours is of no account
CREEP_NUMBER = 0.2  # K dt / dx^2; explicit diffusion on four faces is unstable above 0.25
SEA_LEVEL_STEP = 1.0  # m
JOLT = 0.06  # m; RMS over cells of the change, from step to step, in what a step deposits
FAR = real(1e30)
USUAL_RELIEF = 1000.0  # m; in a thinner basin the lengths above shrink in proportion


def bound_steps(shared: Record, member: Record, cells: Record) -> float:
    """Sets each age's first and longest step, and gives the jolt that is tolerated."""
    lane, lanes = team()
    duration = shared.span_edges[0] - shared.span_edges[-1]
    heights, fill = measure_relief(shared, cells, duration)
    relief = max(heights + fill + member.sea_amplitude * shared.sea_range, 1.0)
    thinness = min(relief / USUAL_RELIEF, 1.0)
    creep, stream = ZERO, ZERO
    for k in range(rolled(cells.inflow.shape[0])):
        creep = max(creep, member.ks[LAND, k], member.ks[SEA, k])
        stream = max(stream, member.kw[LAND, k], member.kw[SEA, k])
    all_ages = max(
        FEWEST_STEPS / duration,
        (creep + member.k_failure) / CREEP_NUMBER,
        member.sea_amplitude * shared.sea_speed / (SEA_LEVEL_STEP * thinness),
    )
    # The slope whose power adds most to a river's stiffness at the start.
    slope = max(heights * shared.slope_per_drop, 1e-3) if member.ns > ONE else double(FLATTEST)
    for age in range(lane, rolled(cells.longest_step.size), lanes):
        steps = max(all_ages, cells.steps_per_my[age])
        rivers = stream * cells.mouth_water[age] ** member.nq * slope ** (member.ns - ONE)
        cells.longest_step[age] = member.step_scale / steps
        cells.first_step[age] = member.step_scale / max(steps, rivers / CREEP_NUMBER)
    barrier()
    return member.step_scale * JOLT * thinness


def measure_relief(shared: Record, cells: Record, duration: float) -> tuple[float, float]:
    """The range of the first surface, and the mean of what subsidence and supply add, in m."""
    barrier()
    lowest, highest, inside, rates = FAR, -FAR, 0.0, 0.0
    for i in range(cells.rise.size):  # every lane alike
        if shared.inside[i] > ZERO:
            lowest, highest = min(lowest, cells.span_start[i]), max(highest, cells.span_start[i])
            inside += 1
    ages = cells.all_supply.size
    for age in range(rolled(ages)):
        rates += cells.all_supply[age]
        for i in range(cells.rise.size):
            rates += abs(cells.subsidence[age, i])
    return highest - lowest, rates / ages * duration / inside


def fewest_steps(shared: Record, cells: Record) -> float:
    steps = 0.0
    for span in range(rolled(shared.span_age.size)):
        duration = shared.span_edges[span] - shared.span_edges[span + 1]
        steps += duration / cells.longest_step[shared.span_age[span]]
    return steps
