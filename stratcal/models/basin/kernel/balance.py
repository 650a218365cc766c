"""Whether a cell deposits or erodes, and what it passes on.

Where rivers are stiff, a cell looks `ahead`: its capacities are those that it will have when the
step ends, `capacity * (1 + give * rise)`. That flag is a constant, and costs nothing when false.
"""

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import ONE, TINY, ZERO, flushed, margin

FILM = real(1e-6)  # m of fresh sediment that is too little to shield the bed under it
NUDGE = real(1e-6)  # takes the deposition rate to zero where nothing at all comes in


def find_give(cells: Record, foresight: float) -> None:
    """A cell that rises steepens each of its lower faces."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here, faces = i + margin(cells), ZERO
        for face in range(4):
            faces += (
                ONE if cells.land_drop[face, here] + cells.sea_drop[face, here] > ZERO else ZERO
            )
        drops = cells.all_land_drops[i] + cells.all_sea_drops[i]
        cells.give[i] = foresight * max(faces, ONE) / (drops + TINY) if drops > ZERO else ZERO


def find_deposition(cells: Record, ahead: bool) -> None:
    """Move the rate D toward `sum(inflow / (D + capacity)) = 1`, or to zero where there is room.

    One Newton step from the last value is enough. Taken on the sum's reciprocal, which is concave,
    it never overshoots, and it is exact for one lithology.
    """
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        least, give = ZERO, cells.give[i] if ahead else ZERO
        here, land, sea = i + margin(cells), cells.all_land_drops[i], cells.all_sea_drops[i]
        for k in range(cells.inflow.shape[0]):
            capacity = land * cells.per_land_drop[k, here] + sea * cells.per_sea_drop[k, here]
            capacity += TINY
            cells.capacity[k, i] = capacity
            least = max(least, (cells.inflow[k, i] - capacity) / (ONE + give * capacity))
        rate = max(cells.deposition[i], least)
        load, slope = ZERO, TINY
        for k in range(cells.inflow.shape[0]):
            pull = ONE + give * cells.capacity[k, i]
            reciprocal = ONE / (rate * pull + cells.capacity[k, i])
            share = cells.inflow[k, i] * reciprocal
            load += share
            slope += share * reciprocal * pull
        cells.deposition[i] = max(rate + (load + NUDGE) * (load - ONE) / slope, least)


def find_erosion(member: Record, cells: Record, dt: float, ahead: bool) -> bool:
    """What share of the top layer goes, and so the surface's rise. True if it cut through a bed.

    It leaves `1 / (D + capacity)` in place of the capacity.
    """
    lane, lanes = team()
    lithologies, per_step = cells.inflow.shape[0], ONE / dt
    cut_through = False
    for i in range(lane, cells.rise.size, lanes):
        rate = cells.deposition[i]
        cover, give = ZERO, cells.give[i] if ahead else ZERO
        steepening = ONE + give * rate
        for k in range(lithologies):
            cover += cells.fresh[k, i]
        load, resistance, thickness = ZERO, TINY, TINY
        for k in range(lithologies):
            reciprocal = ONE / (rate + cells.capacity[k, i] * steepening)
            cells.capacity[k, i] = reciprocal
            fresh, bed = cells.fresh[k, i], cells.bed[k, i]
            exposed = fresh if cover > FILM else bed
            load += cells.inflow[k, i] * reciprocal
            resistance += exposed * reciprocal
            thickness += exposed
        resistance += give * thickness
        erodible = min(member.max_erosion / thickness, max(ONE - load, ZERO) / resistance)
        stripped = ZERO if rate > ZERO else min(erodible * dt, ONE)  # a share of the top layer
        of_fresh = stripped if cover > FILM else ZERO
        of_bed = stripped - of_fresh
        cut_through |= of_bed >= ONE
        cells.of_fresh[i], cells.of_bed[i] = of_fresh, of_bed
        gain = rate * load - stripped * thickness * per_step
        cells.rise[i] += (gain - cells.sinking[i]) * dt
        cells.jolts[i] += (gain - cells.last_gain[i]) ** 2
        cells.last_gain[i] = gain
    return cut_through


def release(cells: Record, dt: float, ahead: bool) -> None:
    """Deposit or erode, and pass on the rest. As a pass of its own, it waits for no division.

    A lithology is split between the cell and its faces as D is to the capacities, so its mass is
    kept even where D has not converged.
    """
    lane, lanes = team()
    lithologies, per_step = cells.inflow.shape[0], ONE / dt
    for i in range(lane, cells.rise.size, lanes):
        here, rate = i + margin(cells), cells.deposition[i]
        of_fresh, of_bed = cells.of_fresh[i], cells.of_bed[i]
        steepening = ONE + cells.give[i] * rate if ahead else ONE
        for k in range(lithologies):
            fresh, bed = cells.fresh[k, i], cells.bed[k, i]
            eroded = (fresh * of_fresh + bed * of_bed) * per_step
            concentration = flushed((cells.inflow[k, i] + eroded) * cells.capacity[k, i])
            cells.fresh[k, i] = flushed(fresh - fresh * of_fresh) + concentration * (rate * dt)
            cells.bed[k, i] = bed - bed * of_bed
            cells.per_land_drop[k, here] *= concentration * steepening
            cells.per_sea_drop[k, here] *= concentration * steepening
