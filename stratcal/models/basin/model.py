"""The basin as a model: parameter values in, thickness by interval, lithology and cell out."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Arrays, Floats
from stratcal.backends import cpu, devices
from stratcal.errors import InputError
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.inputs import Declaration
from stratcal.models.basin.layout import Sizes, basin_kernel
from stratcal.models.basin.members import FILLS, fed_cells
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.basin.steps import MOST_CELL_STEPS, fill_step_bounds
from stratcal.models.basin.timeline import cut_into_layers, sea_level_knots

# Raise it when a change moves the results, so that stored runs are not reused.
NUMERICS_VERSION = 2
MOST_STACK_BYTES = 1.5e9
RECORDS = ("thickness", "elevation", "water_depth")


class Basin:
    def __init__(self, settings: BasinSettings, picks: Iterable[float] = ()) -> None:
        """`picks` are further ages at which the record must be cut."""
        self.grid = Grid(settings.grid)
        self.timeline = cut_into_layers(settings, picks)
        self.step_scale = settings.step_scale
        layers = self.timeline.layers.size - 1
        if (needed := 4 * self.grid.cells * layers * len(settings.lithologies)) > MOST_STACK_BYTES:
            raise InputError(
                f"model: {self.grid.cells:,} cells in {layers:,} layers need {needed / 1e9:.1f} GB "
                f"a run, more than the limit of {MOST_STACK_BYTES / 1e9:g} GB; "
                "use larger cells or a larger layer_my"
            )
        declared = Declaration(settings, self.grid)
        self.parameters, self.inputs = declared.parameters, declared.inputs
        self.sea_level = sea_level_knots(settings.sea_level, settings.ages[0], settings.ages[-1])
        self.sizes = Sizes(
            nx=settings.grid.nx,
            ny=settings.grid.ny,
            ages=len(settings.ages) - 1,
            layers=layers,
            intervals=self.timeline.intervals.size - 1,
            lithologies=len(settings.lithologies),
            producers=len(self.inputs.producers),
            depth_knots=max(
                (len(producer.depths) for producer in self.inputs.producers), default=1
            ),
            source_cells=fed_cells(self.inputs).size,
            sea_level_knots=self.sea_level.shape[1],
            open=bool(settings.grid.open_edges),
        )

    @property
    def identity(self) -> Any:
        grid = self.grid.shape, self.grid.dx, sorted(self.grid.settings.open_edges)
        numerics = "basin", NUMERICS_VERSION, self.step_scale
        return numerics, grid, self.timeline, self.sea_level, self.inputs

    def with_step_scale(self, scale: float) -> Self:
        twin = copy(self)
        twin.step_scale = scale
        return twin

    def members(self, values: Floats) -> NDArray[Any]:
        members = np.zeros(len(values), basin_kernel(self.sizes).member)
        for fill in FILLS:
            fill(members, values, self.inputs, self.grid)
        timeline = self.timeline
        members["layer_age"] = timeline.holding_each_layer(timeline.ages)
        members["layer_interval"] = timeline.holding_each_layer(timeline.intervals)
        members["layer_share"] = (
            np.diff(timeline.layers)
            / np.diff(timeline.intervals)[timeline.holding_each_layer(timeline.intervals)]
        )
        members["layer_edges"] = timeline.layers
        members["sea_level"] = self.sea_level
        fill_step_bounds(members, self.grid, self.step_scale)
        return members

    def simulate(self, values: Floats, device: devices.Device) -> Arrays:
        results = devices.run(basin_kernel(self.sizes), self.members(values), device)
        if results["too_stiff"].any():
            raise InputError(
                f"model: a run would need more than {MOST_CELL_STEPS / self.grid.cells:.0e} time "
                "steps, over an hour on one core; use larger cells, or check the units of the "
                "water (m3/s), of transport.reference_discharge and of coefficients (km2/ky)"
            )
        return {name: self._as_maps(results[name]) for name in RECORDS}

    def layers(self, values: Floats) -> tuple[Floats, Floats]:
        """One member's thickness by layer, lithology, y and x, and its final elevation."""
        state = cpu.final_state(basin_kernel(self.sizes), self.members(values[None])[0])
        return self._as_maps(state["stack"][1:]), self._as_maps(state["layer_start"])

    def total_subsidence(self, values: Floats) -> Floats:
        """By member and cell."""
        durations = self.inputs.subsidence_factor(values) * -np.diff(self.timeline.ages)
        rates = np.stack([rate(values) for rate in self.inputs.subsidence], axis=1)
        return np.sum(durations[..., None] * rates, axis=1)

    def _as_maps(self, padded: Floats) -> Floats:
        cells = np.ascontiguousarray(padded[..., : self.grid.cells])
        return cells.reshape(*padded.shape[:-1], *self.grid.shape)
