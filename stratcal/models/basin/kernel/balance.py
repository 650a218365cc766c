"""Whether a cell deposits or erodes, and what it passes on."""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ONE, TINY, ZERO, flushed, margin

FILM = real(1e-6)  # m of fresh sediment that is too little to shield the bed under it
NUDGE = real(1e-6)  # takes the deposition rate to zero where nothing at all comes in


def find_deposition(cells: Record) -> None:
    """Move the rate D toward `sum(inflow / (D + capacity)) = 1`, or to zero where there is room.

    One Newton step from the last value is enough. Taken on the sum's reciprocal, which is concave,
    it never overshoots, and it is exact for one lithology.
    """
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        least = ZERO
        for k in range(cells.inflow.shape[0]):
            least = max(least, cells.inflow[k, i] - cells.capacity[k, i])
        rate = max(cells.deposition[i], least)
        load, slope = ZERO, TINY
        for k in range(cells.inflow.shape[0]):
            reciprocal = ONE / (rate + cells.capacity[k, i])
            share = cells.inflow[k, i] * reciprocal
            load += share
            slope += share * reciprocal
        cells.deposition[i] = max(rate + (load + NUDGE) * (load - ONE) / slope, least)


def settle(member: Record, cells: Record, dt: float) -> bool:
    """Deposit or erode, subside, and release the rest. True if this lane cut through a bed.

    A lithology is split between the cell and its faces as D is to the capacities, so its mass is
    kept even where D has not converged.
    """
    lane, lanes = team()
    lithologies, per_step = cells.inflow.shape[0], ONE / dt
    cut_through = False
    for i in range(lane, cells.rise.size, lanes):
        here, rate = i + margin(cells), cells.deposition[i]
        cover = ZERO
        for k in range(lithologies):
            cover += cells.fresh[k, i]
        load, resistance, thickness = ZERO, TINY, TINY
        for k in range(lithologies):
            reciprocal = ONE / (rate + cells.capacity[k, i])
            cells.capacity[k, i] = reciprocal
            fresh, bed = cells.fresh[k, i], cells.bed[k, i]
            exposed = fresh if cover > FILM else bed
            load += cells.inflow[k, i] * reciprocal
            resistance += exposed * reciprocal
            thickness += exposed
        erodible = min(member.max_erosion / thickness, max(ONE - load, ZERO) / resistance)
        stripped = ZERO if rate > ZERO else min(erodible * dt, ONE)  # a share of the top layer
        of_fresh = stripped if cover > FILM else ZERO
        of_bed = stripped - of_fresh
        cut_through |= of_bed >= ONE
        for k in range(lithologies):
            fresh, bed = cells.fresh[k, i], cells.bed[k, i]
            eroded = (fresh * of_fresh + bed * of_bed) * per_step
            concentration = flushed((cells.inflow[k, i] + eroded) * cells.capacity[k, i])
            cells.fresh[k, i] = flushed(fresh - fresh * of_fresh) + concentration * (rate * dt)
            cells.bed[k, i] = bed - bed * of_bed
            cells.per_land_drop[k, here] *= concentration
            cells.per_sea_drop[k, here] *= concentration
        gain = rate * load - stripped * thickness * per_step
        cells.rise[i] += (gain - cells.sinking[i]) * dt
        cells.jolts[i] += (gain - cells.last_gain[i]) ** 2
        cells.last_gain[i] = gain
    return cut_through
