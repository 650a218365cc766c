"""What passes between neighbours: water, and the sediment that they released."""

import math

from stratcal.backends.primitives import Record, team
from stratcal.models.basin.kernel.common import (
    LAND,
    SEA,
    TINY,
    ZERO,
    across,
    flushed,
    margin,
)


def receive(cells: Record) -> None:
    """Gather the water and sediment that the higher neighbours released in the last step."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here = i + margin(cells)
        # Read once for all lithologies. Face 0 of the western neighbour looks at this cell.
        w, e = here - 1, here + 1
        s, n = here - cells.row.size, here + cells.row.size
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


def limit_water(cells: Record, most: float) -> None:
    """On a flat that tilts from step to step, water can run in circles and never end."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.water[i] = min(cells.water[i], most)


def route_water(shared: Record, cells: Record, sea_level: float) -> None:
    """Measure the drops to the lower neighbours, and share the water in proportion to them."""
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here = i + margin(cells)
        z = cells.z[here]
        height = max(z - sea_level, ZERO)
        on_land, total, squares = ZERO, ZERO, TINY
        open_land, open_total = ZERO, ZERO
        for face in range(4):
            step = across(cells, face)
            drop = max(z - cells.z[here + step], ZERO) * shared.inner_face[face, i]
            cells.land_drop[face, here] = min(drop, height)
            cells.sea_drop[face, here] = drop - min(drop, height)
            if shared.open_face.size:  # the slope goes on beyond it, and nobody receives
                beyond = max(cells.z[here - step] - z, ZERO) * shared.open_face[face, i]
                open_land += min(beyond, height)
                open_total += beyond
                drop += beyond
            on_land += min(drop, height)
            total += drop
            squares += drop * drop
        if shared.open_face.size:
            cells.open_drops[LAND, i], cells.open_drops[SEA, i] = open_land, open_total - open_land
        per_drop = flushed(cells.water[i] / (total + TINY))
        cells.water_per_drop[here] = per_drop
        cells.all_land_drops[i] = on_land
        cells.all_sea_drops[i] = total - on_land
        cells.steepest_drop[i] = math.sqrt(squares)
        cells.water[i] = per_drop * cells.steepest_drop[i]


def count_outflow(cells: Record, dt: float) -> None:
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        here, land, sea = i + margin(cells), cells.open_drops[LAND, i], cells.open_drops[SEA, i]
        for k in range(cells.lost.shape[0]):
            rate = land * cells.per_land_drop[k, here] + sea * cells.per_sea_drop[k, here]
            cells.lost[k, i] += rate * dt
