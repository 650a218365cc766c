"""Values on a regular grid, whatever file they came from."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from stratcal.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Map:
    x: Floats  # ascending node coordinates
    y: Floats
    values: Floats  # (y, x), NaN in holes
    geographic: bool | None  # None when the format does not say
    spacing: tuple[float, float]  # along x and y; a single row's nodes do not tell its width

    def sample(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Bilinear values. Each node covers its own cell, up to the map's edge or a hole's."""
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


def _neighbours(nodes: Floats, spacing: float, at: Floats) -> list[tuple[Ints, Floats]]:
    """The nodes on either side of each coordinate, with weights that are zero off the map."""
    reach = spacing * (0.5 + 1e-9)
    inside = (nodes[0] - reach <= at) & (at <= nodes[-1] + reach)
    position = np.interp(np.where(inside, at, nodes[0]), nodes, np.arange(nodes.size))
    before = np.floor(position).astype(int)
    after = np.minimum(before + 1, nodes.size - 1)
    return [(before, inside * (1 - (position - before))), (after, inside * (position - before))]
