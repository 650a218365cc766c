"""The grid of square cells, and where things lie on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.formats.sites import Site
from stratcal.models.basin.grid_schema import Edge, GridSettings

EDGES: tuple[Edge, ...] = ("east", "west", "north", "south")  # in the order of the kernel's faces


@dataclass(frozen=True, eq=False)
class Grid:
    settings: GridSettings
    inside: Mask  # the cells that belong to the basin

    def __post_init__(self) -> None:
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

    def first_from(self, edge: Edge) -> Ints:
        """The first cell of the basin in each row or column, coming from this edge."""
        lines = np.arange(self.cells).reshape(self.shape)
        lines = lines if edge in ("east", "west") else lines.T
        lines = lines[:, ::-1] if edge in ("east", "north") else lines
        first = lines[np.arange(len(lines)), self.inside[lines].argmax(axis=1)]
        return first[self.inside[first]]

    def neighbours(self, edge: Edge) -> Mask:
        """Which cells of the basin have another on this side."""
        axis, step = int(edge in ("east", "west")), -1 if edge in ("east", "north") else 1
        beside = np.roll(self.inside.reshape(self.shape), step, axis).ravel()
        return self.inside & beside & ~self.on_edge(edge)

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
        if not self.weights(x, y)[0].size:
            raise InputError(
                f"{site.place}: '{site.name}' lies outside the basin's outline, at x = {x:.1f}, "
                f"y = {y:.1f} km; correct its position, or the outline"
            )
        return x, y

    def weights(self, x: float, y: float) -> tuple[Ints, Floats]:
        """The basin's cells around a point, and their bilinear weights."""
        row = self.interpolation(np.array([x]), np.array([y]))
        return row.indices, row.data

    def interpolation(self, x: Floats, y: Floats) -> csr_array:
        """The weights of the cells, with a row for each point."""
        (i, across), (j, up) = (
            _two_nearest((at - centres[0]) / self.dx, centres.size)
            for at, centres in ((x, self.x), (y, self.y))
        )
        cells = (j[:, :, None] * self.settings.nx + i[:, None]).reshape(-1, 4)
        weights = (up[:, :, None] * across[:, None]).reshape(-1, 4) * self.inside[cells]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        points, corners = np.nonzero(weights)
        return csr_array(
            (weights[points, corners], (points, cells[points, corners])), (x.size, self.cells)
        )


def _two_nearest(position: Floats, count: int) -> tuple[Ints, Floats]:
    below, share = np.divmod(np.clip(position, 0, count - 1).round(9), 1)
    return np.c_[below, np.minimum(below + 1, count - 1)].astype(int), np.c_[1 - share, share]
