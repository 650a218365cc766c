"""The grid of square cells, and where things lie on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.formats.sites import Site
from stratcal.models.basin.schema import Edge, GridSettings

EDGES: tuple[Edge, ...] = ("east", "west", "north", "south")  # in the order of the kernel's faces
MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Grid:
    settings: GridSettings

    def __post_init__(self) -> None:
        if self.cells > MOST_CELLS:
            raise InputError(
                f"model.grid: {self.cells:,} cells are more than the limit of {MOST_CELLS:,}; "
                "use larger cells"
            )
        for edge in self.settings.open_edges:
            if self.on_edge(edge).all():
                raise InputError(
                    f"model.grid.open_edges: the grid is one cell across, so no slope leads to its "
                    f"{edge} edge; close that edge, or add cells"
                )

    @property
    def shape(self) -> tuple[int, int]:
        return self.settings.ny, self.settings.nx

    @property
    def cells(self) -> int:
        return self.settings.nx * self.settings.ny

    @property
    def dx(self) -> float:
        return self.settings.cell_km

    @property
    def x(self) -> Floats:
        return self.settings.corner_km[0] + (np.arange(self.settings.nx) + 0.5) * self.dx

    @property
    def y(self) -> Floats:
        return self.settings.corner_km[1] + (np.arange(self.settings.ny) + 0.5) * self.dx

    def centres(self) -> tuple[Floats, Floats]:
        """Of every cell, row by row from the south-west."""
        x, y = np.meshgrid(self.x, self.y)
        return x.ravel(), y.ravel()

    def on_edge(self, edge: Edge) -> Mask:
        x, y = self.centres()
        along = x if edge in ("east", "west") else y
        return along == (along.max() if edge in ("east", "north") else along.min())

    def projection(self, needed_by: str) -> Any:
        """From degrees to km, keeping distance and bearing from the grid's centre."""
        if (centre := self.settings.centre) is None:
            raise InputError(
                f"{needed_by} is in degrees, but the grid has no place on the globe; "
                "add centre = { lon = ..., lat = ... } to [model.grid]"
            )
        from pyproj import Proj

        middle = {"x_0": 1000 * self.x.mean(), "y_0": 1000 * self.y.mean()}
        return Proj(
            proj="aeqd", lon_0=centre.lon, lat_0=centre.lat, ellps="WGS84", units="km", **middle
        )

    def locate(self, site: Site) -> tuple[float, float]:
        """A site's x and y, which must be on the grid."""
        x, y = site.x, site.y
        if site.geographic:
            x, y = self.projection(f"{site.place}: '{site.name}'")(x, y)
        west, south = self.settings.corner_km
        east, north = self.x[-1] + self.dx / 2, self.y[-1] + self.dx / 2
        if not (west <= x <= east and south <= y <= north):
            raise InputError(
                f"{site.place}: '{site.name}' lies off the grid, at x = {x:.1f}, y = {y:.1f} km, "
                f"where the grid spans x = {west:g} to {east:g} and y = {south:g} to {north:g}; "
                "correct its position, or enlarge model.grid"
            )
        return x, y

    def weights(self, x: float, y: float) -> tuple[Ints, Floats]:
        """The cells around a point, and their bilinear weights."""
        along_x = np.maximum(1 - abs(np.clip(x, *self.x[[0, -1]]) - self.x) / self.dx, 0)
        along_y = np.maximum(1 - abs(np.clip(y, *self.y[[0, -1]]) - self.y) / self.dx, 0)
        i, j = np.flatnonzero(along_x > 1e-9), np.flatnonzero(along_y > 1e-9)
        cells = j[:, None] * self.settings.nx + i
        return cells.ravel(), np.outer(along_y[j], along_x[i]).ravel()
