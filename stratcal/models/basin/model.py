"""The basin as a model: parameter values in, thickness by interval, lithology and cell out."""

from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Arrays, Floats
from stratcal.backends import cpu, devices
from stratcal.errors import InputError
from stratcal.models.basin.cost import cost_refusal, most_steps
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.inputs import Declaration, Inputs
from stratcal.models.basin.layout import Sizes, basin_kernel
from stratcal.models.basin.members import FILLS, fed_cells, subsidence_rates
from stratcal.models.basin.outline import lay_grid
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.basin.steps import fill_step_bounds
from stratcal.models.basin.timeline import cut_into_layers, holding, mean_level, sea_level_knots

# Raise it when a change moves the results, so that stored runs are not reused.
NUMERICS_VERSION = 4
MOST_STACK_BYTES = 1.5e9
MOST_PLATE_SIDE = 4000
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
        if settings.flexure and (side := max(settings.grid.nx, settings.grid.ny)) > MOST_PLATE_SIDE:
            raise InputError(
                f"model.flexure: {side:,} cells on a side need {16 * side**2 / 1e9:.1f} GB, more "
                f"than the limit of {MOST_PLATE_SIDE:,} allows; use larger cells"
            )
        self.grid = lay_grid(settings.grid)
        declared = Declaration(settings, self.grid)
        self.parameters, self.inputs = declared.parameters, declared.inputs
        self.sea_level = sea_level_knots(settings.sea_level, settings.ages[0], settings.ages[-1])

    @property
    def sizes(self) -> Sizes:
        inputs, timeline = self.inputs, self.timeline
        return Sizes(
            nx=self.grid.settings.nx,
            ny=self.grid.settings.ny,
            ages=timeline.ages.size - 1,
            layers=timeline.layers.size - 1,
            spans=timeline.spans.size - 1,
            intervals=timeline.intervals.size - 1,
            lithologies=len(inputs.lithologies),
            producers=len(inputs.producers),
            depth_knots=max((len(producer.depths) for producer in inputs.producers), default=1),
            source_cells=fed_cells(inputs).size,
            sea_level_knots=self.sea_level.shape[1],
            open=bool(self.grid.settings.open_edges),
            rains=bool(inputs.rain),
            compacts=inputs.compacts,
            flexes=inputs.flexure is not None,
        )

    @property
    def identity(self) -> Any:
        grid = self.grid
        shape = grid.shape, grid.dx, sorted(grid.settings.open_edges), grid.inside
        numerics = "basin", NUMERICS_VERSION, self.step_scale
        return numerics, shape, self.timeline, self.sea_level, self.inputs

    def with_step_scale(self, scale: float) -> Self:
        twin = copy(self)
        twin.step_scale = scale
        return twin

    def on_grid(self, grid: Grid, inputs: Inputs) -> Self:
        twin = copy(self)
        twin.grid, twin.inputs = grid, inputs
        return twin

    def members(self, values: Floats) -> NDArray[Any]:
        sizes, timeline = self.sizes, self.timeline
        members = np.zeros(len(values), basin_kernel(sizes).member)
        for fill in FILLS:
            fill(members, values, self.inputs, self.grid)
        members["span_edges"] = spans = timeline.spans
        members["span_age"] = holding(timeline.ages, spans)
        members["span_layer"] = holding(timeline.layers, spans)
        members["layer_interval"] = holding(timeline.intervals, timeline.layers)
        members["span_share"] = [
            np.diff(spans) / np.diff(edges)[holding(edges, spans)]
            for edges in (timeline.intervals, timeline.layers)
        ]
        members["sea_level"][:, 0] = self.sea_level[0]
        members["sea_level"][:, 1] = self.sea_levels(values)
        members["most_steps"] = most_steps(sizes, self.most_minutes)
        fill_step_bounds(members, self.grid, self.step_scale)
        return members

    def simulate(self, values: Floats, device: devices.Device) -> Arrays:
        """`outflow` is what left by open edges: km3 of each lithology, as it would be laid down."""
        members = self.members(values)
        fewest = np.sum(-np.diff(self.timeline.ages) / members["longest_step"], axis=1)
        if (fewest > members["most_steps"]).any():
            raise cost_refusal(self.sizes, fewest.max(), self.most_minutes)
        results = devices.run(basin_kernel(self.sizes), members, device)
        if results["too_costly"].any():
            raise cost_refusal(self.sizes, results["steps"].max(), self.most_minutes)
        outflow = results["outflow"].sum(axis=2, dtype=float) * self.grid.dx**2 / 1000
        return {name: self._as_maps(results[name]) for name in RECORDS} | {"outflow": outflow}

    def strata(self, values: Floats) -> Strata:
        state = cpu.final_state(basin_kernel(self.sizes), self.members(values[None])[0])
        parts = state["stack"][1:], state["water_depth"], state["span_start"]
        return Strata(*map(self._as_maps, parts))

    def sea_levels(self, values: Floats) -> Floats:
        """By member, at the ages of `sea_level`."""
        levels, (amplitude, shift) = self.sea_level[1], self.inputs.sea_level(values).T[..., None]
        swings = levels - mean_level(self.sea_level, *self.timeline.ages[[0, -1]])
        return levels + (amplitude - 1) * swings + shift

    def total_subsidence(self, values: Floats) -> Floats:
        """By member and cell, from tectonics alone."""
        durations = -np.diff(self.timeline.ages)
        return np.sum(durations[:, None] * subsidence_rates(values, self.inputs), axis=1)

    def _as_maps(self, padded: Floats) -> Floats:
        """Outside the outline they hold 0."""
        cells = padded[..., : self.grid.cells] * self.grid.inside
        return cells.reshape(*padded.shape[:-1], *self.grid.shape)
