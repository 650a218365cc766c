"""A basin on larger cells, as a cheap first stage. Its records are given on the fine grid."""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.backends.devices import Device
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.model import RECORDS, Basin
from stratcal.models.basin.mouths import Mouth


class CoarseBasin:
    def __init__(self, fine: Basin, factor: int) -> None:
        self.parameters, self._fine, self._factor = fine.parameters, fine, factor

    @cached_property
    def _parts(self) -> tuple[Basin, csr_array]:
        """The coarse model, and its weights at the fine cells."""
        grid, factor = self._fine.grid, self._factor
        ny, nx = (-(-count // factor) for count in grid.shape)
        rows, columns = np.indices(grid.shape).reshape(2, -1) // factor
        block = rows * nx + columns
        counts = np.bincount(block, grid.inside)
        sizes = {"nx": nx, "ny": ny, "cell_km": grid.dx * factor}
        coarse = Grid(grid.settings.model_copy(update=sizes), counts > 0)
        means = csr_array(
            (grid.inside / np.maximum(counts[block], 1), (block, np.arange(block.size)))
        )
        model = self._fine.on_grid(coarse, _coarsened(self._fine.inputs, block, means))
        return model, coarse.interpolation(*grid.centres()) * grid.inside[:, None]

    @property
    def identity(self) -> Any:
        return "coarse", self._factor, self._fine.identity

    def simulate(self, values: Floats, device: Device) -> Arrays:
        model, weights = self._parts
        records = model.simulate(values, device)
        for name in RECORDS:
            maps = records[name].reshape(-1, model.grid.cells)
            fine = (weights @ maps.T).T.astype(np.float32)
            records[name] = fine.reshape(*records[name].shape[:-2], *self._fine.grid.shape)
        return records


def _coarsened(part: Any, block: Ints, means: csr_array) -> Any:
    """The same inputs, with every map averaged over blocks and every source in its blocks."""
    match part:
        case UncertainMap():
            return dataclasses.replace(part, patterns=(means @ part.patterns.T).T)
        case Mouth():
            return dataclasses.replace(part, cells=block[part.cells])
        case list():
            return [_coarsened(item, block, means) for item in part]
        case _ if dataclasses.is_dataclass(part) and not isinstance(part, type):
            fields = {f.name: getattr(part, f.name) for f in dataclasses.fields(part)}
            return type(part)(**{name: _coarsened(x, block, means) for name, x in fields.items()})
    return part
