"""One member's layers, for the figures and the exports. Places lie along the last axes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.report.view.results import Results

HIATUS_RATE = 0.1  # m/My; a layer that keeps less counts as missing


@dataclass(frozen=True)
class Cube:
    """Layers come oldest first. Values are NaN outside the basin."""

    edges: Floats  # Ma
    parts: Floats  # m, by layer and lithology
    water_depth: Floats  # by layer
    elevation: Floats  # of the top, at the model's last age
    cover: Floats  # m of later burial

    @staticmethod
    def of(results: Results) -> "Cube":
        parts, top = results["basin/thickness"], results["basin/elevation"]
        edges = np.append(results["basin/from"], results.ages[-1])
        return Cube(edges, parts, results["basin/water_depth"], top, results["basin/later_burial"])

    def at(self, results: Results, x: Floats, y: Floats) -> "Cube":
        """Columns at these points, read between the cells' centres as wells are."""
        weights = results.grid.interpolation(x, y)
        used = np.unique(weights.indices)
        weights, has_cells = weights[:, used], np.diff(weights.indptr) > 0

        def sampled(maps: Floats) -> Floats:
            cells = maps.reshape(-1, results.grid.cells)[:, used]
            columns = np.where(has_cells, (weights @ cells.T).T, np.nan)
            return columns.reshape(*maps.shape[:-2], x.size)

        maps = self.parts, self.water_depth, self.elevation, self.cover
        return Cube(self.edges, *map(sampled, maps))

    @cached_property
    def thickness(self) -> Floats:
        return self.parts.sum(axis=1)

    @cached_property
    def fractions(self) -> Floats:
        """NaN where a layer has no thickness."""
        return self.parts / np.where(self.thickness > 0, self.thickness, np.nan)[:, None]

    @cached_property
    def below_top(self) -> Floats:
        """The depth of the surface at each of `edges`."""
        downward = self.thickness[::-1].cumsum(axis=0, dtype=float)
        return np.concatenate([downward[::-1], 0 * downward[:1]])

    @property
    def surfaces(self) -> Floats:
        return self.elevation - self.below_top

    @property
    def depths(self) -> Floats:
        """Of the surfaces in a well today, which first passes through any later cover."""
        return self.cover + self.below_top

    @property
    def is_hiatus(self) -> Mask:
        return (-HIATUS_RATE * np.diff(self.edges) > self.thickness.T).T

    def net(self, results: Results, lithologies: list[str], layers: slice = slice(None)) -> Floats:
        counted = [results.lithologies.index(name) for name in lithologies]
        return self.parts[layers][:, counted].sum(axis=(0, 1))

    def layers(self, older: float, younger: float) -> slice:
        return slice(*(int(np.abs(self.edges - age).argmin()) for age in (older, younger)))


def declared_spans(results: Results) -> list[tuple[float, float]]:
    return list(pairwise(results.config["model"].get("intervals", results.ages)))
