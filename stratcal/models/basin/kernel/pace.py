"""The step's length. No formula can tell beforehand where water will gather, so it is measured."""

import math

from stratcal.backends.primitives import Record, barrier, real, team
from stratcal.models.basin.kernel.common import ONE, TINY, ZERO, margin

STREAM_NUMBER = 1.0  # K dt / dx^2 in the stiffest cell, where the erosion limit keeps swings small
STRETCH = 20  # steps between two looks at the pace
ALMOST_ONE = 0.999
STIFF_SHARE = 0.25  # of the longest step
LOAD_IN_JOLTS = 8.0  # the sediment under way in one step, RMS over cells
PATIENCE = 0.02  # of the steps that a run may take
QUICKEST_GROWTH, QUICKEST_CUT, DAMPING = 1.2, 0.5, 0.3


def next_stretch(left: float, longest: float) -> tuple[int, float, bool]:
    """How many steps to take, their length, and whether they use up the time that is left."""
    needed = max(int(left / longest + ALMOST_ONE), 1)
    finishes = needed < STRETCH + STRETCH // 2
    return needed if finishes else STRETCH, left / needed, finishes


def safe_step(
    member: Record, cells: Record, age: int, jolt: float, longest: float, dt: float, steps: int
) -> tuple[float, float]:
    """A step that keeps the surface from swinging, and the share of it that cells must look ahead.

    The stiffest cell shortens the step only so far. Beyond that, looking ahead keeps it stable.
    """
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here, land, sea = i + margin(cells), cells.all_land_drops[i], cells.all_sea_drops[i]
        outflow, load = ZERO, ZERO
        for k in range(cells.inflow.shape[0]):
            outflow += land * cells.per_land_drop[k, here] + sea * cells.per_sea_drop[k, here]
            load += cells.inflow[k, i]
        cells.loads[i] = load * load
        cells.stiffness[i] = outflow / (land + sea + TINY)
    barrier()
    stiffest, jolts, loads = TINY, TINY, TINY
    for i in range(cells.rise.size):  # every lane alike, so that all agree without a message
        stiffest = max(stiffest, cells.stiffness[i])
        jolts += cells.jolts[i]
        loads += cells.loads[i]
    barrier()
    for i in range(lane, cells.rise.size, lanes):
        cells.jolts[i] = ZERO
    room = jolt / (dt * math.sqrt(jolts / (cells.rise.size * steps)))
    factor = min(max(room**DAMPING, QUICKEST_CUT), QUICKEST_GROWTH)
    # A step that was cut to fit the end of a layer says nothing against the longer one.
    smooth = longest * factor if factor > 1 else dt * factor
    explicit, ceiling = (
        member.stream_number / max(member.ns, ONE) / stiffest,
        cells.longest_step[age],
    )
    # On a flat, cells that look ahead would pass an ever larger load back and forth.
    light = LOAD_IN_JOLTS * jolt / math.sqrt(loads / cells.rise.size)
    length = min(max(explicit, min(STIFF_SHARE * ceiling, light)), smooth, ceiling)
    return length, real(min(max(length / explicit - 1, 0), 1))


def rescale_outflow(cells: Record, factor: float) -> None:
    """What is under way is held as a rate, so a new step length must not change its mass."""
    lane, lanes = team()
    for k in range(cells.inflow.shape[0]):
        for i in range(lane, cells.rise.size, lanes):
            cells.per_land_drop[k, i + margin(cells)] *= factor
            cells.per_sea_drop[k, i + margin(cells)] *= factor


def is_too_costly(shared: Record, member: Record, result: Record, taken: int, time: float) -> bool:
    """Goes by the pace so far, once that can be judged, so that a hopeless run ends early."""
    share = (shared.span_edges[0] - time) / (shared.span_edges[0] - shared.span_edges[-1])
    result.steps = taken / share
    return taken > PATIENCE * member.most_steps and taken > share * member.most_steps
