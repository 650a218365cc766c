"""Where sediment enters, and what it is made of."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.schema import Source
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
        ends = np.array([p.prior.support for p in parameters.items]).reshape(-1, 2).T
        least, most = self.shares(ends).sum(axis=1)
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
class SourceInputs:
    cells: Ints  # which share the sediment and the water equally
    supply: Uncertain
    mix: Mix
    water: Uncertain


def source_cells(source: Source, grid: Grid, key: str) -> Ints:
    ny, nx = grid.shape
    if source.edge:
        along = grid.centres()[source.edge in ("east", "west")]
        low, high = source.span_km or (-np.inf, np.inf)
        cells = np.flatnonzero(grid.on_edge(source.edge) & (low <= along) & (along <= high))
        if not cells.size:
            raise InputError(
                f"{key}.span_km: no cell's centre lies from {low:g} to {high:g} km; "
                f"choose a span, lower end first, within {along.min():g} to {along.max():g} km"
            )
        return cells
    for i, j in source.cells or ():
        if not (0 <= i < nx and 0 <= j < ny):
            raise InputError(
                f"{key}.cells: [{i}, {j}] lies off the grid; count from [0, 0] in the south-west "
                f"to [{nx - 1}, {ny - 1}] in the north-east"
            )
    return np.unique([j * nx + i for i, j in source.cells or ()])
