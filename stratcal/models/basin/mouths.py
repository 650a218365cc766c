"""Where a source enters the basin."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.grid_schema import Edge
from stratcal.problem.parameters import Parameters, Uncertain


@dataclass(frozen=True)
class Mouth:
    """Where a source enters during one age."""

    cells: Ints
    # Along an edge: the ends of those cells, and the source's centre and width, in km.
    ends: Floats | None = None
    stretch: Uncertain | None = None

    def shares(self, values: Floats) -> Floats:
        """By member and cell."""
        if self.ends is None or self.stretch is None:
            return np.full((len(values), self.cells.size), 1 / self.cells.size)
        centre, width = self.stretch(values).T[..., None]
        low, high = self.ends
        covered = np.minimum(high, centre + width / 2) - np.maximum(low, centre - width / 2)
        # A source that has wandered off the grid enters at the nearest cell.
        covered = np.where(
            (covered > 0).any(axis=1)[:, None], covered, covered == covered.max(axis=1)[:, None]
        )
        covered = np.maximum(covered, 0)
        return covered / covered.sum(axis=1, keepdims=True)


def mouth_in_cells(cells: list[tuple[int, int]], grid: Grid, key: str) -> Mouth:
    ny, nx = grid.shape
    for i, j in cells:
        if not (0 <= i < nx and 0 <= j < ny):
            raise InputError(
                f"{key}: [{i}, {j}] lies off the grid; count from [0, 0] in the south-west "
                f"to [{nx - 1}, {ny - 1}] in the north-east"
            )
        if not grid.inside[j * nx + i]:
            raise InputError(f"{key}: [{i}, {j}] lies outside the basin's outline; move it inside")
    return Mouth(np.unique([j * nx + i for i, j in cells]))


def mouth_on_edge(
    edge: Edge, stretch: Uncertain | None, grid: Grid, parameters: Parameters, key: str
) -> Mouth:
    """Within an outline, it feeds the first cells that are met from that edge."""
    cells = grid.first_from(edge)
    if stretch is None:
        return Mouth(cells)
    along = grid.centres()[edge in ("east", "west")][cells]
    ends = np.array([along - grid.dx / 2, along + grid.dx / 2])
    (least, _), (most, widest) = stretch(parameters.supports)
    if not ends.min() <= (centre := stretch(parameters.median())[0, 0]) <= ends.max():
        raise InputError(
            f"{key}.centre_km: {centre:g} km is off the {edge} edge; "
            f"put it within {ends.min():g} to {ends.max():g} km"
        )
    # The kernel visits every cell that might be fed, at every step.
    reached = (ends[1] >= least - widest / 2) & (ends[0] <= most + widest / 2)
    reached |= not reached.any()
    return Mouth(cells[reached], ends[:, reached], stretch)
