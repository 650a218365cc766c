"""A map's value in each cell of a basin's grid."""

from typing import TYPE_CHECKING

import numpy as np

from stratcal.arrays import Floats
from stratcal.formats.maps.raster import Map

if TYPE_CHECKING:
    from stratcal.models.basin.grid import Grid

_KM_PER_DEGREE = 111.2
_MOST_SAMPLES = 4_000_000


def resampled(found: Map, grid: "Grid", needed_by: str) -> Floats:
    """The value at each centre, or the mean over each cell of a map at least twice as fine.

    A cell of which the map covers less than half is NaN.
    """
    projection = grid.projection(needed_by) if found.geographic else None
    nodes_across = grid.dx / (
        (found.finest_step or grid.dx) * (_KM_PER_DEGREE if projection else 1)
    )
    side = (
        round(min(nodes_across, (_MOST_SAMPLES / grid.cells) ** 0.5)) if nodes_across > 1.99 else 1
    )
    offsets = ((np.arange(side) + 0.5) / side - 0.5) * grid.dx
    centre_x, centre_y = grid.centres()
    total, count = np.zeros(grid.cells), np.zeros(grid.cells)
    for north in offsets:
        x, y = np.broadcast_arrays(centre_x + offsets[:, None], centre_y + north)
        if projection:
            x, y = projection(x, y, inverse=True)
            middle = found.corners[0].mean()  # the map may count longitudes from 0 or from -180
            x = (x - middle + 180) % 360 - 180 + middle
        values = found.sample(x, y)
        total += np.nansum(values, axis=0)
        count += np.isfinite(values).sum(axis=0)
    return total / np.where(2 * count >= side**2, count, np.nan)
