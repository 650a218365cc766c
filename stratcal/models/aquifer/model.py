"""The aquifer as a model: the field's weights in, fractional-flow curves and heads out."""

import math
from copy import copy
from functools import lru_cache
from typing import Any, Self
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Arrays, Floats
from stratcal.backends import devices
from stratcal.errors import InputError
from stratcal.models.aquifer.field import LogField, build_field
from stratcal.models.aquifer.grid import Grid
from stratcal.models.aquifer.schema import AquiferSettings, Cells
from stratcal.models.aquifer.setting import Setting, pack
from stratcal.models.aquifer.wells import stretches
from stratcal.problem.parameters import Parameter, Parameters, Quantity
from stratcal.problem.priors import STANDARD_NORMAL

# Raise it when a change moves the results, so that stored runs are not reused.
NUMERICS_VERSION = 2
MOST_CELLS, MOST_ALONG, WIDEST_BLOCK = 1024**2, 2048, 32
MAP_REFINEMENT = 4  # unlike an expansion, a map may jump from cell to cell
HEAVIEST = 1e9  # stands in for NaN and for larger weights; the kernel refuses such a field
WEIGHT = Quantity("1", "permeability", least=-math.inf)


@lru_cache(maxsize=4)
def _built_here(token: int) -> dict[Any, Any]:
    """The modes are megabytes, so each process builds them once for all copies of a model."""
    return {}


class Aquifer:
    def __init__(self, settings: AquiferSettings, times: Floats, points: Floats) -> None:
        """Curves are recorded at `times`, in pore volumes, and heads at `points`, rows of x, y."""
        self.settings, self.times, self.points = settings, times, points
        nx, ny = settings.grid.nx, settings.grid.ny
        if nx * ny > MOST_CELLS or max(nx, ny) > MOST_ALONG:
            raise InputError(
                f"model.grid: {nx} x {ny} cells are more than the limit of {MOST_CELLS:,}, "
                f"and {MOST_ALONG} each way; use fewer"
            )
        self.grid = self.flow_grid = Grid(nx, ny, *settings.grid.size_km)
        self.refinement = settings.refinement or (MAP_REFINEMENT if settings.field.map else 1)
        self.stretches = stretches(settings)
        self._token = uuid4().int
        self._summary: tuple[float, float] | None = None
        names = [f"theta{term + 1}" for term in range(len(self.field.patterns))]
        self.parameters = Parameters([Parameter(name, WEIGHT, STANDARD_NORMAL) for name in names])

    @property
    def field(self) -> LogField:
        built = _built_here(self._token)
        if "field" not in built:
            field = build_field(self.settings.field, self.grid)
            # Not a checksum, since another kind of processor may round the modes differently.
            summary = np.sqrt(np.mean(field.mean**2)), np.sqrt(np.sum(field.patterns**2))
            self._summary = self._summary or summary
            if not np.allclose(summary, self._summary, rtol=1e-9):
                raise InputError(
                    "model.field: a file of it changed while the job ran; give the command again"
                )
            built["field"] = field
        return built["field"]

    @property
    def setting(self) -> Setting:
        built, key = _built_here(self._token), (self.flow_grid, self.refinement)
        if key not in built:
            layout = self.grid, self.flow_grid, self.stretches, self.times, self.points
            built[key] = pack(self.field, *layout, self.refinement)
        return built[key]

    @property
    def identity(self) -> Any:
        return "aquifer", NUMERICS_VERSION, self.setting.sizes, self.setting.shared

    def upscaled(self) -> Self:
        """The same aquifer, with its flow solved on the coarse grid."""
        fine, twin = self.grid, copy(self)
        cells = self.settings.coarse or Cells(nx=-(-fine.nx // 4), ny=-(-fine.ny // 4))
        if not all(1 <= n <= WIDEST_BLOCK for n in (fine.nx / cells.nx, fine.ny / cells.ny)):
            raise InputError(
                f"model.coarse: a coarse cell must span 1 to {WIDEST_BLOCK} of the grid's "
                f"{fine.nx} x {fine.ny} cells each way; change nx or ny"
            )
        twin.flow_grid = Grid(cells.nx, cells.ny, fine.width, fine.height)
        twin.refinement = 1
        return twin

    def members(self, values: Floats) -> NDArray[Any]:
        weights = np.ones((len(values), len(self.parameters) + 1), np.float32)
        weights[:, 1:] = np.fmax(np.fmin(values, HEAVIEST), -HEAVIEST)
        return weights.view(self.setting.kernel.member)[:, 0]

    def simulate(self, values: Floats, device: devices.Device) -> Arrays:
        """A member whose flow cannot be solved gets a record of NaN."""
        setting = self.setting
        results = devices.run(setting.kernel, self.members(values), device, setting.shared)
        curves, heads, solved = results["curves"].copy(), results["heads"].copy(), results["solved"]
        if not solved.all():
            curves[~solved] = heads[~solved] = np.nan
        return {"curves": curves, "heads": heads}
