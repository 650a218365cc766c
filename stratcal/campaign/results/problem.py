"""The groups that describe the problem, which every results file has."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stratcal.campaign.study import Study
from stratcal.models.basin.model import Basin
from stratcal.models.own.model import OwnModel
from stratcal.problem.germs import from_unit
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Problem
from stratcal.problem.parameters import Parameters
from stratcal.problem.variables import OWN, variable

PORE_VOLUMES = "pore volumes injected", "1"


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
        attrs=about(study),
    )


def input_files(study: Study) -> list[Path]:
    return [study.path, *study.config.input_files()]


def about(study: Study) -> dict[str, str]:
    return {
        "title": study.config.title,
        "remarks": " ".join(study.problem.remarks),
        "config": study.config.model_dump_json(exclude_none=True),
    }


def protected_files(study: Study, *more: Path) -> dict[str, str]:
    """For `export`, which may be given in another folder and must not write over them."""
    paths = dict.fromkeys(str(path) for path in (*input_files(study), *more))
    return {"input_files": json.dumps(list(paths))}


def observed_variables(problem: Problem, likelihood: Likelihood) -> dict[str, Any]:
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
