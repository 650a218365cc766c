"""The groups of `results.nc` that every campaign has, and those of a simulation and a check."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.chain_results import chain_groups, leading_first
from stratcal.campaign.ensemble_results import ensemble_groups
from stratcal.campaign.failures import Failures
from stratcal.campaign.stretches import values_at
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import Outcome
from stratcal.methods.scores import LEVELS, bands
from stratcal.models.aquifer import datasets as aquifer
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.basin import datasets as basin
from stratcal.models.basin.model import Basin
from stratcal.models.own.model import OwnModel
from stratcal.parallel.interrupts import interruptible
from stratcal.problem.germs import from_unit
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Model, Problem
from stratcal.problem.parameters import Parameters
from stratcal.problem.variables import OWN, variable

PORE_VOLUMES = "pore volumes injected", "1"


def fitting_members(model: Model, outcome: Outcome) -> tuple[Floats, Floats]:
    """The values and outputs from which the bands come."""
    if outcome.calibration and not outcome.samples:
        found = outcome.calibration.latest
        return model.parameters.values(found.germs), found.outputs
    lead = outcome.samples[leading_first(outcome)[0]]
    return values_at(model, np.concatenate(list(lead.position))), np.concatenate(list(lead.outputs))


def result_groups(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    return _common(study, outcome) | ensemble_groups(study, outcome) | chain_groups(study, outcome)


def problem_groups(study: Study) -> dict[str, xr.Dataset]:
    return {
        "/": root_group(study),
        "parameters": xr.Dataset(_parameters(study.problem.model.parameters)),
        "outputs": xr.Dataset(output_variables(study.problem)),
    }


def root_group(study: Study) -> xr.Dataset:
    problem = study.problem
    return xr.Dataset(
        coords={
            "parameter": problem.model.parameters.names,
            "output": [o.name for o in problem.outputs],
        },
        attrs=_about(study),
    )


def input_files(study: Study) -> list[Path]:
    return [study.path, *study.config.input_files()]


def _about(study: Study) -> dict[str, str]:
    return {
        "title": study.config.title,
        "remarks": " ".join(study.problem.remarks),
        "config": study.config.model_dump_json(exclude_none=True),
    }


def _protected(study: Study, *more: Path) -> dict[str, str]:
    """For `export`, which may be given in another folder and must not write over them."""
    paths = dict.fromkeys(str(path) for path in (*input_files(study), *more))
    return {"input_files": json.dumps(list(paths))}


def _common(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    problem, model, likelihood = study.problem, study.problem.model, outcome.likelihood
    values, outputs = fitting_members(model, outcome)
    prior = outcome.groundwork.prior.outputs
    residuals = likelihood.whitened(np.median(outputs, axis=0).astype(float))
    groups: dict[str, dict[str, Any]] = {
        "observed_data": _observed(problem, likelihood)
        | {
            "residual": variable("datum", residuals, "median's misfit over the error, decorrelated")
        },
        "predictions": _bands(outputs, "", "calibrated members")
        | _bands(prior, "prior_", "runs before calibration")
        | {
            "prior_least": variable("output", prior.min(axis=0), "least before calibration", OWN),
            "prior_most": variable("output", prior.max(axis=0), "most before calibration", OWN),
        },
    }
    truth = None if study.truth is None else study.truth[0]
    if truth is not None:
        groups["truth"] = {
            "parameters": variable("parameter", truth, "true values", OWN),
            "outputs": variable("output", outcome.true_outputs, "true outputs, without noise", OWN),
        }
    found = problem_groups(study) | {name: xr.Dataset(own) for name, own in groups.items()}
    if isinstance(model, Basin):
        found["basin"] = basin.basin_group(model, values, int(likelihood(outputs).argmax()))
        found["/"].attrs |= _protected(study)
    if isinstance(model, Aquifer):
        found["aquifer"] = aquifer.aquifer_group(model, values, truth)
    return found


def failures_group(failures: Failures) -> dict[str, xr.Dataset]:
    if not (members := failures.members()):
        return {}
    stages, reasons, values = zip(*members, strict=True)
    variables = {
        "stage": variable("failure", stages, "stage that asked for the run", OWN),
        "reason": variable("failure", reasons, "why it failed", OWN),
        "parameters": variable("failure parameter", values, "its values", OWN),
    }
    return {"failures": xr.Dataset(variables, attrs={"remark": failures.remark()})}


def simulation_tree(
    study: Study, values: Floats, records: Arrays, shown: int, members: Path | None
) -> xr.DataTree:
    """A basin's also has every layer of the member that is `shown`, and the data."""
    problem, model = study.problem, study.problem.model
    if isinstance(model, Aquifer):
        return xr.DataTree(aquifer.records_dataset(model, values, records))
    if isinstance(model, OwnModel):
        own = {
            "values": variable("member parameter", values, "the members' values", OWN),
            "modelled": variable("member output", records["outputs"], "their outputs", OWN),
        }
        root = root_group(study).assign(own).assign(output_variables(problem))
        return xr.DataTree(root)
    assert isinstance(model, Basin)
    groups = _data_groups(problem)
    modelled = problem.observe({name: array[[shown]] for name, array in records.items()})[0]
    groups["outputs"]["modelled"] = variable("output", modelled, "value in basin's member", OWN)
    groups["basin"] = interruptible(basin.basin_group, model, values[[shown]], 0)
    groups["basin"].attrs = {"member": shown}
    attributes = _about(study) | _protected(study, *filter(None, [members]))
    groups["/"] = basin.records_dataset(model, values, records).assign_attrs(attributes)
    return xr.DataTree.from_dict(groups)


def inputs_tree(study: Study, model: Basin) -> xr.DataTree:
    root, inputs = (
        xr.Dataset(attrs=_about(study)),
        basin.inputs_group(model, study.typical_member[0]),
    )
    return xr.DataTree.from_dict({"/": root, "basin": inputs} | _data_groups(study.problem))


def _data_groups(problem: Problem) -> dict[str, xr.Dataset]:
    """Data that a synthetic truth has yet to supply are NaN."""
    names = {"output": np.array([one.name for one in problem.outputs], str)}
    return {
        # The axes of a simulation's root would hide variables called x and y.
        "outputs": xr.Dataset(output_variables(problem), names).rename(x="east", y="north"),
        "observed_data": xr.Dataset(_observed(problem, problem.observations.likelihood)),
    }


def _observed(problem: Problem, likelihood: Likelihood) -> dict[str, Any]:
    errors, datasets = likelihood.spread(likelihood.observed), problem.observations.dataset
    return {
        "value": variable("datum", likelihood.observed, "observed value", OWN),
        "error": variable("datum", errors, "stated standard deviation of its error", OWN),
        "half_width": variable("datum", likelihood.slack, "half the width of a range", OWN),
        "output_index": variable("datum", likelihood.output, "position along output"),
        "dataset": variable(
            "datum", np.array(datasets, str), "name under observations in the config", OWN
        ),
    }


def _parameters(parameters: Parameters) -> dict[str, Any]:
    probability = np.arange(0.5, 100) / 100
    germs = from_unit(np.repeat(probability[:, None], len(parameters), 1), parameters.bounded)
    items = parameters.items
    low, high = parameters.supports
    priors = [one.prior.model_dump_json(exclude_none=True) for one in items]
    return {
        "unit": variable("parameter", [one.quantity.unit for one in items], "unit", OWN),
        "process": variable("parameter", [one.quantity.group for one in items], "process", OWN),
        "prior": variable("parameter", priors, "prior, as in the config", OWN),
        "low": variable("parameter", low, "lower end of the prior", OWN),
        "high": variable("parameter", high, "upper end of the prior", OWN),
        "probability": variable("probability", probability, "cumulative probability"),
        "prior_quantile": variable(
            "probability parameter", parameters.values(germs), "quantile of the prior", OWN
        ),
    }


def output_variables(problem: Problem) -> dict[str, Any]:
    def each(field: str, long_name: str, units: str | None = OWN) -> xr.Variable:
        return variable(
            "output", [getattr(one, field) for one in problem.outputs], long_name, units
        )

    predicted = np.isin(np.arange(len(problem.outputs)), problem.predicted)
    if isinstance(problem.model, OwnModel):
        series = {one.name: one for one in problem.model.series}
        own = [series[one.quantity] for one in problem.outputs]
        return {
            "site": each("site", "site; the quantity's name if it has none"),
            "quantity": each("quantity", "quantity"),
            "unit": each("unit", "unit"),
            "axis": variable("output", [one.axis or "" for one in own], "what it runs along", OWN),
            "axis_unit": variable("output", [one.axis_unit for one in own], "axis's unit", OWN),
            "from": each("start", "point on the axis"),
            "to": each("end", "point on the axis"),
            "predicted": variable("output", predicted, "whether it is a row of predictions.csv"),
        }
    is_basin = isinstance(problem.model, Basin)
    return {
        "site": each("site", "site; empty for a point of a map"),
        "quantity": each("quantity", "quantity; for a fraction, its lithology"),
        "unit": each("unit", "unit"),
        "from": each("start", *(("older age", "Ma") if is_basin else PORE_VOLUMES)),
        "to": each("end", *(("younger age", "Ma") if is_basin else PORE_VOLUMES)),
        "x": each("x", "distance east", "km"),
        "y": each("y", "distance north", "km"),
        "predicted": variable("output", predicted, "whether it is a row of predictions.csv"),
    }


def _bands(outputs: Floats, prefix: str, members: str) -> dict[str, Any]:
    return {
        f"{prefix}p{level:02}": variable(
            "output", band, f"{level}th percentile of the {members}", OWN
        )
        for level, band in zip(LEVELS, bands(outputs), strict=True)
    }
