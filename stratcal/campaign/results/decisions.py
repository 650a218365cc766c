"""The groups `maps` and `decisions` of `results.nc`, from the calibrated members' records."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.config.kinds import BasinConfig
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.stages.plan import MOST_MEMBERS
from stratcal.campaign.study import Study
from stratcal.methods.data_worth import data_worth
from stratcal.methods.scores import LEVELS, bands
from stratcal.models.basin.columns import USUAL_WELL, NewWell, Prediction, ReadColumns, Sum
from stratcal.models.basin.data_schema import WellData
from stratcal.models.basin.decision_schema import Decision, Quantity, declared_edges
from stratcal.models.basin.model import Basin
from stratcal.problem.variables import OWN, variable

# Members are thinned to fit in so many bytes, but not below so many. Then cells are read in turns.
MOST_BYTES = 256_000_000
THINNED_MEMBERS = 200
CHUNK_BYTES = 2_000_000  # of columns that are worked on at once


def decision_groups(study: Study, runner: Runner, values: Floats) -> dict[str, xr.Dataset]:
    config, basin = study.config, study.problem.model
    if not (isinstance(config, BasinConfig) and isinstance(basin, Basin)):
        return {}
    plan = _Plan(config, basin, {one.site: (one.x, one.y) for one in study.problem.outputs})
    pieces = []
    for columns, predictions in _chunks(plan, runner, values):
        pieces.append(plan.summary(columns, predictions))
    if not pieces:  # every run failed
        return {}
    maps = {}
    for name in list(pieces[0]):
        cells = np.concatenate([piece.pop(name) for piece in pieces], axis=-1)
        cells[..., ~basin.grid.inside] = np.nan
        maps[name] = cells.reshape(*cells.shape[:-1], *basin.grid.shape)
    return {"maps": _maps_group(plan, maps), "decisions": _decisions_group(plan, maps, predictions)}


class _Plan:
    """What the config asks for, as positions in the members' columns."""

    def __init__(
        self, config: BasinConfig, basin: Basin, sites: dict[str, tuple[float, float]]
    ) -> None:
        self.basin, self.model, self.edges = basin, config.model, declared_edges(config.model)
        self.sands = config.maps.sands(self.model)
        self.quantities: list[Quantity] = ["thickness", "net_sand"] if self.sands else ["thickness"]
        self.declared = list(pairwise(self.model.intervals or self.model.ages))
        self.spans = list(dict.fromkeys([*self.declared, Decision().span(self.model)]))
        self.names = ["", *config.decisions]
        self.decisions = [Decision(), *config.decisions.values()]
        self.predictions = [self._prediction(one, sites) for one in self.decisions]
        given = next(
            (d for d in config.observations.values() if isinstance(d, WellData)), USUAL_WELL
        )
        measured = given.lithologies
        if measured is None and given.sites:
            measured = config.sites.lithologies
        self.well = NewWell(given, self.declared, self._numbers(measured))

    def summary(self, columns: Floats, predictions: Floats) -> Arrays:
        """Every map's values in these cells, which lie along the last axis."""
        found: Arrays = {
            name: np.stack([bands(self._sum(name, span)(columns)) for span in self.spans], axis=1)
            for name in self.quantities
        }
        totals = np.stack([one.total(columns) for one in self.predictions], axis=1)
        limits = np.array([[one.threshold_m] for one in self.decisions], float)
        found["bands"] = bands(totals)
        found["exceedance"] = np.where(np.isnan(limits), np.nan, np.mean(totals > limits, axis=0))
        drilled = self._intervals((self.declared[0][0], self.declared[-1][1]))
        # A chain repeats draws, and a member that is left out must not be predicted by its twin.
        distinct = np.unique(predictions, axis=0, return_index=True)[1]
        data = self.well(columns[distinct, drilled])
        found["cut"], found["error"] = data_worth(data, predictions[distinct])
        return {name: array.astype(np.float32) for name, array in found.items()}

    def _prediction(self, decision: Decision, sites: dict[str, tuple[float, float]]) -> Prediction:
        total, grid = self._sum(decision.quantity, decision.span(self.model)), self.basin.grid
        if decision.site is None:
            cells = np.flatnonzero(grid.inside)
            return Prediction(total, cells, np.array([1 / cells.size]))
        return Prediction(total, *grid.weights(*sites[decision.site]))

    def _sum(self, quantity: Quantity, span: tuple[float, float]) -> Sum:
        counted = self.sands if quantity == "net_sand" else None
        return Sum(self._intervals(span), self._numbers(counted))

    def _intervals(self, span: tuple[float, float]) -> slice:
        return slice(*map(self.edges.index, span))

    def _numbers(self, lithologies: list[str] | None) -> list[int]:
        names = self.basin.inputs.lithologies
        return [n for n, name in enumerate(names) if lithologies is None or name in lithologies]


def _chunks(plan: _Plan, runner: Runner, values: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The members' columns, a few cells at a time and in order, each with their predictions."""
    basin, cells = plan.basin, plan.basin.grid.cells
    size = 4 * (len(plan.edges) - 1) * basin.sizes.lithologies  # of one member's column
    count = min(len(values), MOST_MEMBERS, max(MOST_BYTES // (size * cells), THINNED_MEMBERS))
    values = values[np.arange(count) * len(values) // count]
    turn, chunk = (max(most // (size * count), 1) for most in (MOST_BYTES, CHUNK_BYTES))
    starts = np.flatnonzero(np.isin(basin.timeline.intervals, plan.edges[:-1]))
    for first in range(0, cells, turn):
        read = ReadColumns(starts, slice(first, first + turn), plan.predictions)
        if not (found := runner.read("decisions", values, read)):
            return
        for at in range(0, found["columns"].shape[-1], chunk):
            yield found["columns"][..., at : at + chunk].copy(), found["predictions"]
        del found


def _maps_group(plan: _Plan, maps: Arrays) -> xr.Dataset:
    variables: dict[str, Any] = {}
    for name in plan.quantities:
        variables |= _percentiles(f"{name}_", "interval y x", maps[name], name.replace("_", " "))
    coords = _coordinates(plan, "interval", plan.spans)
    return xr.Dataset(variables, coords, {"net_sand": ", ".join(plan.sands)})


def _decisions_group(plan: _Plan, maps: Arrays, predictions: Floats) -> xr.Dataset:
    each, mapped = plan.decisions, "decision y x"
    thresholds = np.array([one.threshold_m for one in each], float)
    variables = {
        "name": variable("decision", plan.names, "name in the config; empty for the first", OWN),
        "quantity": variable("decision", [one.quantity for one in each], "quantity", OWN),
        "site": variable(
            "decision", [one.site or "" for one in each], "site; empty for the map's mean", OWN
        ),
        "threshold": variable("decision", thresholds, "threshold, if any", "m"),
        **_percentiles("", mapped, maps["bands"], "the quantity"),
        "exceedance": variable(mapped, maps["exceedance"], "share of members over the threshold"),
        **_percentiles("prediction_", "decision", bands(predictions), "the prediction"),
        "prediction_sd": variable(
            "decision", predictions.std(axis=0), "standard deviation of the prediction", "m"
        ),
        "well_worth": variable(
            mapped, maps["cut"], "share of prediction_sd that a well here is expected to remove"
        ),
        "well_worth_error": variable(mapped, maps["error"], "standard error of well_worth"),
    }
    attributes = {
        "members": len(predictions),
        "thickness_error_m": plan.well.given.thickness_error,
        "fraction_error": plan.well.given.fraction_error,
    }
    coords = _coordinates(plan, "decision", [one.span(plan.model) for one in each])
    return xr.Dataset(variables, coords, attributes)


def _percentiles(prefix: str, dimensions: str, values: Floats, what: str) -> dict[str, Any]:
    return {
        f"{prefix}p{level:02}": variable(dimensions, band, f"{level}th percentile of {what}", "m")
        for level, band in zip(LEVELS, values, strict=True)
    }


def _coordinates(plan: _Plan, dimension: str, spans: list[tuple[float, float]]) -> dict[str, Any]:
    older, younger = np.array(spans, float).T
    return {
        "x": variable("x", plan.basin.grid.x, "distance east", "km"),
        "y": variable("y", plan.basin.grid.y, "distance north", "km"),
        "from": variable(dimension, older, "older age", "Ma"),
        "to": variable(dimension, younger, "younger age", "Ma"),
    }
