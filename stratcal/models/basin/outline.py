"""Which of a grid's cells belong to the basin."""

import numpy as np

from stratcal.arrays import Mask
from stratcal.errors import InputError
from stratcal.models.basin.files import sample_map
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.grid_schema import GridSettings


def lay_grid(settings: GridSettings) -> Grid:
    whole = Grid(settings, np.ones(settings.nx * settings.ny, bool))
    inside: Mask = whole.inside
    if settings.mask:
        inside = inside & (sample_map(whole, settings.mask, "model.grid.mask") >= 0.5)
    if settings.outline_km:
        from matplotlib.path import Path

        inside = inside & Path(settings.outline_km).contains_points(
            np.column_stack(whole.centres())
        )
    if not inside.any():
        raise InputError(
            "model.grid: no cell's centre lies inside the mask or outline; "
            "check its coordinates, and that a mask holds 1 inside"
        )
    for edge in settings.open_edges:
        if not (inside & whole.on_edge(edge)).any():
            raise InputError(
                f"model.grid.open_edges: the basin's outline does not reach the {edge} edge, and "
                "is closed itself; extend it to that edge, or close the edge"
            )
    return Grid(settings, inside)
