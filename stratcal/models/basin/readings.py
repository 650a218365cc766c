"""Wells and maps, read from the runs' records."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.models.basin.model import RECORDS, Basin
from stratcal.problem.outputs import Output

EMPTY = 1e-9  # m; an interval this thin has zero fractions
AT_ONCE = 16  # members, so that their records stay in the cache while they are turned


@dataclass(frozen=True)
class Observer:
    """Each output is a weighted sum over the record, and a fraction is one sum over another."""

    sums: csr_array
    fractions: Ints
    wholes: csr_array

    def __call__(self, records: Arrays) -> Floats:
        outputs = np.empty((len(records[RECORDS[0]]), self.sums.shape[0]))
        for start in range(0, len(outputs), AT_ONCE):
            parts = [records[name][start : start + AT_ONCE] for name in RECORDS]
            rows = np.hstack([part.reshape(len(part), -1) for part in parts])
            columns = np.ascontiguousarray(rows.T, float)
            sums = self.sums @ columns
            sums[self.fractions] /= np.maximum(self.wholes @ columns, EMPTY)
            outputs[start : start + AT_ONCE] = sums.T
        return outputs


class Readings:
    """Collects a problem's outputs. Asking for one again gives the same number."""

    def __init__(self, basin: Basin) -> None:
        self.basin = basin
        self._numbers: dict[tuple[object, ...], int] = {}
        self.outputs: list[Output] = []

    def at_site(
        self,
        name: str,
        site: str,
        at: tuple[float, float],
        quantity: str,
        ages: tuple[float, float],
    ) -> int:
        unit = "1" if quantity in self.basin.inputs.lithologies else "m"
        key = site, at, quantity, ages
        if key not in self._numbers:
            self._numbers[key] = len(self.outputs)
            self.outputs.append(Output(name, site, quantity, unit, *ages, *at))
        return self._numbers[key]

    def on_map(self, quantity: str, cells: Ints) -> list[int]:
        grid, ages = self.basin.grid, self.basin.timeline.ages
        span = ages[0 if quantity == "thickness" else -1], ages[-1]
        x, y = grid.x, grid.y
        return [
            self.at_site(f"{quantity}_x{i}_y{j}", "", (x[i], y[j]), quantity, span)
            for j, i in zip(*np.unravel_index(cells, grid.shape), strict=True)
        ]

    def observer(self) -> Observer:
        fractions = np.flatnonzero([output.unit == "1" for output in self.outputs])
        sums = [self._terms(output, output.quantity) for output in self.outputs]
        wholes = [self._terms(self.outputs[index], "thickness") for index in fractions]
        return Observer(self._matrix(sums), fractions, self._matrix(wholes))

    def _terms(self, output: Output, quantity: str) -> tuple[Ints, Floats]:
        """Positions in the flattened record, which is a pile of maps, and their weights."""
        edges, lithologies = self.basin.timeline.intervals, self.basin.inputs.lithologies
        pile = np.arange((edges.size - 1) * len(lithologies)).reshape(-1, len(lithologies))
        within = np.flatnonzero((edges[:-1] <= output.start) & (edges[1:] >= output.end))
        maps = pile[within]
        shares: Floats = np.ones(1)
        if quantity == "elevation":
            maps = np.array([pile.size])
        elif quantity == "water_depth":
            maps, shares = (
                pile.size + 1 + within,
                np.diff(edges)[within] / (output.end - output.start),
            )
        elif quantity != "thickness":
            maps = maps[:, lithologies.index(quantity)]
        cells, weights = self.basin.grid.weights(output.x, output.y)
        positions = maps.reshape(-1, 1) * self.basin.grid.cells + cells
        return positions.ravel(), np.outer(np.broadcast_to(shares, maps.size), weights).ravel()

    def _matrix(self, rows: list[tuple[Ints, Floats]]) -> csr_array:
        sizes = self.basin.sizes
        shape = len(rows), (sizes.intervals * (sizes.lithologies + 1) + 1) * self.basin.grid.cells
        if not rows:
            return csr_array(shape)
        positions, weights = zip(*rows, strict=True)
        starts = np.cumsum([0, *map(len, positions)])
        return csr_array((np.concatenate(weights), np.concatenate(positions), starts), shape)
