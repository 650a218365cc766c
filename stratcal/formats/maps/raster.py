"""Values on a regular grid, whatever file they came from."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from stratcal.arrays import Floats, Ints, Mask
from stratcal.formats.header import name_key
from stratcal.formats.units import COORDINATES

_DIRECTIONS = {"elevation": "up", "elev": "up", "altitude": "up", "depth": "down", "tvdss": "down"}


class Frame(NamedTuple):
    """Where a map lies: its own (x, y) is at origin + axes @ (x, y)."""

    origin: Floats
    axes: Floats


@dataclass(frozen=True, eq=False)
class Map:
    x: Floats  # ascending node coordinates, along the map's own axes
    y: Floats
    values: Floats  # (y, x), NaN in holes
    spacing: tuple[float, float]  # along x and y; a single row's nodes do not tell its width
    frame: Frame = field(default_factory=lambda: Frame(np.zeros(2), np.eye(2)))
    # What the file says, or None. Once `coordinates` is known, the frame leads to km or degrees.
    coordinates: str | None = None
    unit: str | None = None
    positive: str | None = None

    @classmethod
    def in_frame(cls, values: Floats, frame: Frame) -> Self:
        """A map whose own coordinates count its columns and rows."""
        y, x = (np.arange(count, dtype=float) for count in values.shape)
        return cls(x, y, values, (1, 1), frame)

    def with_coordinates(self, unit: str | None) -> Self:
        if unit is None or self.coordinates:
            return self
        scale = COORDINATES.get(unit, 1)
        frame = Frame(self.frame.origin * scale, self.frame.axes * scale)
        return replace(self, frame=frame, coordinates=unit)

    @property
    def geographic(self) -> bool | None:
        return None if self.coordinates is None else self.coordinates == "degrees"

    @property
    def corners(self) -> Floats:
        """The x and the y of the four outermost nodes."""
        own = np.array(list(product(self.x[[0, -1]], self.y[[0, -1]])))
        return (self.frame.origin + own @ self.frame.axes.T).T

    @property
    def finest_step(self) -> float:
        return float((np.hypot(*self.frame.axes) * self.spacing).min())

    def sample(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Bilinear values. Each node covers its own cell, up to the map's edge or a hole's."""
        east, north = np.asarray(x) - self.frame.origin[0], np.asarray(y) - self.frame.origin[1]
        x, y = (a * east + b * north for a, b in np.linalg.inv(self.frame.axes))
        columns = _neighbours(self.x, self.spacing[0], np.asarray(x, dtype=float))
        rows = _neighbours(self.y, self.spacing[1], np.asarray(y, dtype=float))
        total, weights, covered = np.zeros(()), np.zeros(()), np.zeros((), dtype=bool)
        for (row, row_weight), (column, column_weight) in product(rows, columns):
            corner = self.values[row, column]
            known = ~np.isnan(corner)
            weight = known * row_weight * column_weight
            total = total + weight * np.nan_to_num(corner)
            weights = weights + weight
            covered = covered | (known & (np.minimum(row_weight, column_weight) >= 0.5))
        return total / np.where(covered, weights, np.nan)


def is_flag(values: Floats, flag: float) -> Mask:
    # Exporters print the same single-precision flag to different numbers of digits.
    return np.isclose(values, flag, rtol=5e-6, atol=0)


def direction_in(name: str) -> str | None:
    """Which way a column or variable of this name counts, if the name settles it."""
    found = {_DIRECTIONS[word] for word in name_key(name).split("_") if word in _DIRECTIONS}
    return found.pop() if len(found) == 1 else None


def _neighbours(nodes: Floats, spacing: float, at: Floats) -> list[tuple[Ints, Floats]]:
    """The nodes on either side of each coordinate, with weights that are zero off the map."""
    reach = spacing * (0.5 + 1e-9)
    inside = (nodes[0] - reach <= at) & (at <= nodes[-1] + reach)
    position = np.interp(np.where(inside, at, nodes[0]), nodes, np.arange(nodes.size))
    before = np.floor(position).astype(int)
    after = np.minimum(before + 1, nodes.size - 1)
    return [(before, inside * (1 - (position - before))), (after, inside * (position - before))]
