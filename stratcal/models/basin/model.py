"""The basin as a model: parameter values in, thickness by interval, lithology and cell out."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from stratcal.arrays import Arrays, Floats
from stratcal.backends import cpu, devices
from stratcal.errors import InputError
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.outline import lay_grid
from stratcal.models.basin.process import Inputs, Sizes
from stratcal.models.basin.processes import PROCESSES
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.basin.setting import Setting
from stratcal.models.basin.timeline import cut_into_layers

# Raise it when a change moves the results, so that stored runs are not reused.
NUMERICS_VERSION = 5
MOST_STACK_BYTES = 1.5e9
RECORDS = ("thickness", "elevation", "water_depth")  # the maps among a run's records


class Strata(NamedTuple):
    """One member in full. Layers come oldest first, and maps are (y, x)."""

    thickness: Floats  # by layer and lithology
    water_depth: Floats  # by layer; negative on land
    elevation: Floats


class Basin:
    def __init__(self, settings: BasinSettings, picks: Iterable[float] = ()) -> None:
        """`picks` are further ages at which the record must be cut."""
        self.timeline = cut_into_layers(settings, picks)
        self.step_scale, self.most_minutes = settings.step_scale, settings.most_minutes
        cells, layers = settings.grid.nx * settings.grid.ny, self.timeline.layers.size - 1
        if (needed := 4 * cells * layers * (len(settings.lithologies) + 2)) > MOST_STACK_BYTES:
            raise InputError(
                f"model: {cells:,} cells in {layers:,} layers need {needed / 1e9:.1f} GB "
                f"a run, more than the limit of {MOST_STACK_BYTES / 1e9:g} GB; "
                "use larger cells or a larger layer_my"
            )
        self.grid = lay_grid(settings.grid)
        declare = Declaration(settings, self.grid)
        processes = [found for kind in PROCESSES if (found := kind.declared(declare))]
        self.parameters, self.inputs = declare.parameters, Inputs(declare.lithologies, processes)

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes its own setting: its grid may differ, and a kernel cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "setting"}

    @property
    def sizes(self) -> Sizes:
        (ny, nx), timeline = self.grid.shape, self.timeline
        counts = (edges.size - 1 for edges in (timeline.ages, timeline.layers, timeline.intervals))
        ages, layers, intervals = counts
        return Sizes(nx, ny, ages, layers, intervals, len(self.inputs.lithologies))

    @cached_property
    def setting(self) -> Setting:
        median = self.parameters.median()
        return Setting(self.inputs.processes, self.grid, self.timeline, self.sizes, median)

    @property
    def identity(self) -> Any:
        grid = self.grid
        shape = grid.shape, grid.dx, sorted(grid.settings.open_edges), grid.inside
        numerics = "basin", NUMERICS_VERSION, self.step_scale
        return numerics, shape, self.timeline, self.inputs

    def with_step_scale(self, scale: float) -> Self:
        twin = copy(self)
        twin.step_scale = scale
        return twin

    def on_grid(self, grid: Grid, inputs: Inputs) -> Self:
        twin = copy(self)
        twin.grid, twin.inputs = grid, inputs
        return twin

    def members(self, values: Floats) -> NDArray[Any]:
        return self.setting.members(values, self.step_scale, self.most_minutes)

    def simulate(self, values: Floats, device: devices.Device) -> Arrays:
        """`outflow` is what left by open edges: km3 of each lithology, as it would be laid down."""
        setting = self.setting
        results = devices.run(setting.kernel, self.members(values), device, setting.shared)
        if results["too_costly"].any():
            raise setting.cost.refusal(results["steps"].max(), self.most_minutes)
        outflow = results["outflow"] * self.grid.dx**2 / 1000
        return {name: self._as_maps(results[name]) for name in RECORDS} | {"outflow": outflow}

    def strata(self, values: Floats) -> Strata:
        member = self.members(values[None])[0]
        state = cpu.final_state(self.setting.kernel, member, self.setting.shared)
        parts = state["stack"][1:], state["water_depth"], state["span_start"]
        return Strata(*map(self._as_maps, parts))

    def _as_maps(self, padded: Floats) -> Floats:
        """A view, not a copy. Outside the outline they hold 0."""
        return padded[..., : self.grid.cells].reshape(*padded.shape[:-1], *self.grid.shape)
