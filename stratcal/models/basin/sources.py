"""Where sediment enters, and what it is made of."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.schema import Edge
from stratcal.problem.parameters import Parameters, Uncertain

ROUNDING = 0.011  # lets three thirds be typed as 0.33


@dataclass(frozen=True)
class Mix:
    shares: Uncertain  # (lithologies, ages)
    rest: Mask  # the lithology that makes up the whole

    def __call__(self, values: Floats) -> Floats:
        """Fractions shaped (members, ages, lithologies)."""
        shares = self.shares(values).transpose(0, 2, 1)
        shares = shares + self.rest * np.maximum(1 - shares.sum(axis=-1, keepdims=True), 0)
        return shares / shares.sum(axis=-1, keepdims=True)

    def checked(self, parameters: Parameters, key: str) -> Self:
        least, most = self.shares(parameters.supports).sum(axis=1)
        if self.rest.sum() > 1:
            raise InputError(f'{key}: only one lithology can be "rest"; give the others a fraction')
        if most.max() > 1 + ROUNDING:
            raise InputError(
                f"{key}: the fractions can add up to {most.max():g}; keep that within 1"
            )
        if least.min() < 1 - ROUNDING and not self.rest.any():
            raise InputError(
                f"{key}: the fractions can add up to only {least.min():g}; "
                'make them add up to 1, or set one lithology to "rest"'
            )
        return self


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


@dataclass(frozen=True)
class SourceInputs:
    mouths: list[Mouth]  # by age
    supply: Uncertain
    mix: Mix
    water: Uncertain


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
