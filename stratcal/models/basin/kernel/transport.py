"""Water routing, and how much sediment each cell can pass downslope."""

import math

from stratcal.backends.primitives import Record, real, team
from stratcal.models.basin.kernel.common import (
    LAND,
    ONE,
    SEA,
    TINY,
    ZERO,
    across,
    flushed,
    margin,
)
from stratcal.models.basin.kernel.powers import exp2, log2

FLATTEST = real(1e-6)  # or, with a power of the slope under 1, a flat would be infinitely stiff


def receive(member: Record, cells: Record) -> None:
    """Gather the water and sediment that the higher neighbours released in the last step."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here = i + margin(cells)
        # Read once for all lithologies. Face 0 of the western neighbour looks at this cell.
        w, e = here - 1, here + 1
        s, n = here - member.row.size, here + member.row.size
        land = (
            cells.land_drop[0, w],
            cells.land_drop[1, e],
            cells.land_drop[2, s],
            cells.land_drop[3, n],
        )
        sea = cells.sea_drop[0, w], cells.sea_drop[1, e], cells.sea_drop[2, s], cells.sea_drop[3, n]
        cells.water[i] = (
            (land[0] + sea[0]) * cells.water_per_drop[w]
            + (land[1] + sea[1]) * cells.water_per_drop[e]
            + (land[2] + sea[2]) * cells.water_per_drop[s]
            + (land[3] + sea[3]) * cells.water_per_drop[n]
        )
        for k in range(cells.inflow.shape[0]):
            dry, wet = cells.per_land_drop, cells.per_sea_drop
            cells.inflow[k, i] = (
                (land[0] * dry[k, w] + sea[0] * wet[k, w])
                + (land[1] * dry[k, e] + sea[1] * wet[k, e])
                + (land[2] * dry[k, s] + sea[2] * wet[k, s])
                + (land[3] * dry[k, n] + sea[3] * wet[k, n])
            )


def feed_sources(member: Record, cells: Record, age: int) -> None:
    lane, lanes = team()
    for source in range(lane, member.source_cell.size, lanes):
        i = member.source_cell[source]
        cells.water[i] += member.water[age, source]
        for k in range(cells.inflow.shape[0]):
            cells.inflow[k, i] += member.supply[age, source, k]


def feed_rain(member: Record, cells: Record, age: int, sea_level: float) -> None:
    """It runs off land alone, and in full from a metre above the sea."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        emerged = min(max(cells.z[i + margin(cells)] - sea_level, ZERO), ONE)
        cells.water[i] += member.rain[age, i] * emerged


def limit_water(member: Record, cells: Record, age: int) -> None:
    """On a flat that tilts from step to step, water can run in circles and never end."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.water[i] = min(cells.water[i], member.all_water[age])


def route_water(member: Record, cells: Record, sea_level: float) -> None:
    """Measure the drops to the lower neighbours, and share the water in proportion to them."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here = i + margin(cells)
        z = cells.z[here]
        height = max(z - sea_level, ZERO)
        on_land, total, squares = ZERO, ZERO, TINY
        open_land, open_total = ZERO, ZERO
        for face in range(4):
            step = across(member, face)
            drop = max(z - cells.z[here + step], ZERO) * member.inner_face[face, i]
            cells.land_drop[face, here] = min(drop, height)
            cells.sea_drop[face, here] = drop - min(drop, height)
            if member.open_face.size:  # the slope goes on beyond it, and nobody receives
                beyond = max(cells.z[here - step] - z, ZERO) * member.open_face[face, i]
                open_land += min(beyond, height)
                open_total += beyond
                drop += beyond
            on_land += min(drop, height)
            total += drop
            squares += drop * drop
        if member.open_face.size:
            cells.open_drops[LAND, i], cells.open_drops[SEA, i] = open_land, open_total - open_land
        per_drop = flushed(cells.water[i] / (total + TINY))
        cells.water_per_drop[here] = per_drop
        cells.all_land_drops[i] = on_land
        cells.all_sea_drops[i] = total - on_land
        cells.steepest_drop[i] = math.sqrt(squares)
        cells.water[i] = per_drop * cells.steepest_drop[i]


def stream_power(member: Record, cells: Record) -> None:
    lane, lanes = team()
    if member.nq == real(1.5) and member.ns == ONE:  # the usual powers have quicker ways
        for i in range(lane, cells.rise.size, lanes):
            cells.water[i] *= math.sqrt(cells.water[i])
    elif member.nq != ONE or member.ns != ONE:
        for i in range(lane, cells.rise.size, lanes):
            slope = max(cells.steepest_drop[i] * member.slope_per_drop, FLATTEST)
            power = member.nq * log2(cells.water[i] + TINY) + (member.ns - ONE) * log2(slope)
            cells.water[i] = exp2(power) if cells.water[i] > ZERO else ZERO


def find_capacities(member: Record, cells: Record) -> None:
    """Creep, streams and slope failure, each in proportion to the drop."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here = i + margin(cells)
        stream, gentleness = cells.water[i], ONE / cells.steepest_drop[i]
        for k in range(cells.inflow.shape[0]):
            failure = member.k_failure * max(ONE - member.critical_drop[k] * gentleness, ZERO)
            dry = member.ks[LAND, k] + member.kw[LAND, k] * stream + failure
            wet = member.ks[SEA, k] + member.kw[SEA, k] * stream + failure
            cells.per_land_drop[k, here] = dry
            cells.per_sea_drop[k, here] = wet
            cells.capacity[k, i] = (
                cells.all_land_drops[i] * dry + cells.all_sea_drops[i] * wet + TINY
            )


def count_outflow(cells: Record, dt: float) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here, land, sea = i + margin(cells), cells.open_drops[LAND, i], cells.open_drops[SEA, i]
        for k in range(cells.lost.shape[0]):
            rate = land * cells.per_land_drop[k, here] + sea * cells.per_sea_drop[k, here]
            cells.lost[k, i] += rate * dt
