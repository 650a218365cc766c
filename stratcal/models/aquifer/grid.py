"""The grid of rectangular cells, and where things lie on it."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError


@dataclass(frozen=True)
class Grid:
    nx: int
    ny: int
    width: float
    height: float

    @property
    def dx(self) -> float:
        return self.width / self.nx

    @property
    def dy(self) -> float:
        return self.height / self.ny

    @property
    def x(self) -> Floats:
        return (np.arange(self.nx) + 0.5) * self.dx

    @property
    def y(self) -> Floats:
        return (np.arange(self.ny) + 0.5) * self.dy

    def require_inside(self, x: float, y: float, place: str) -> None:
        if not (0 <= x <= self.width and 0 <= y <= self.height):
            raise InputError(
                f"{place}: x = {x:g}, y = {y:g} km lies outside the aquifer, which spans "
                f"{self.width:g} by {self.height:g} km from (0, 0); correct the position, "
                "or model.grid.size_km"
            )

    def holding(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """The row of each y and the column of each x."""
        j, i = (y / self.dy).astype(int), (x / self.dx).astype(int)
        return np.minimum(j, self.ny - 1), np.minimum(i, self.nx - 1)

    def around(self, points: Floats) -> tuple[Ints, Ints, Floats]:
        """The rows, columns and bilinear weights of the four cells around each point."""
        (i, along_x), (j, along_y) = _pairs(points[:, 0], self.x), _pairs(points[:, 1], self.y)
        return j.repeat(2, axis=1), np.tile(i, 2), along_y.repeat(2, axis=1) * np.tile(along_x, 2)


def _pairs(at: Floats, centres: Floats) -> tuple[Ints, Floats]:
    before, share = np.divmod(np.interp(at, centres, np.arange(centres.size)), 1)
    cells = np.minimum(before.astype(int)[:, None] + [0, 1], centres.size - 1)
    return cells, np.column_stack([1 - share, share])
