"""A campaign's outcome as the groups of `results.nc`."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats, Ints
from stratcal.campaign.screening import Screening
from stratcal.campaign.study import Study
from stratcal.campaign.surrogate import Surrogate
from stratcal.campaign.workflow import Outcome
from stratcal.models.basin.datasets import basin_group
from stratcal.models.basin.model import Basin
from stratcal.problem.germs import from_unit
from stratcal.problem.model import Problem
from stratcal.problem.parameters import Parameters
from stratcal.problem.variables import variable

PERCENTILES = (5, 50, 95)
# Arrays along `parameter` or `output` mix units, which the groups of those names list.
OWN = None


def result_groups(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    problem, calibration = study.problem, outcome.calibration
    parameters, data = problem.model.parameters, problem.observations
    misfit = np.mean(
        ((calibration.outputs[:, data.output] - outcome.observed) / data.errors) ** 2, 1
    )
    groups: dict[str, dict[str, Any]] = {
        "parameters": _parameters(parameters),
        "outputs": _outputs(problem),
        "observed_data": {
            "value": variable("datum", outcome.observed, "observed value", OWN),
            "error": variable("datum", data.errors, "standard deviation of its error", OWN),
            "output_index": variable("datum", data.output, "position along output"),
            "dataset": variable(
                "datum", data.dataset, "name under observations in the config", OWN
            ),
        },
        "screening": _screening(outcome.screening),
        "surrogate": _surrogate(outcome.surrogate, outcome.screening.kept, parameters),
        "calibration": {
            "parameters": variable(
                "member parameter", calibration.values, "calibrated values", OWN
            ),
            "outputs": variable("member output", calibration.outputs, "full model's outputs", OWN),
            "misfit": variable(
                "member", misfit, "full model's mean squared misfit over the errors"
            ),
            "surrogate_misfit": variable(
                "member", calibration.surrogate_misfit, "swarm's objective"
            ),
            "iterations": variable("member", calibration.iterations, "swarm's iterations"),
        },
        "predictions": _bands(calibration.outputs, "", "calibrated members")
        | _bands(outcome.surrogate.control_outputs, "prior_", "control runs"),
    }
    if study.truth is not None:
        groups["truth"] = {
            "parameters": variable("parameter", study.truth[0], "true values", OWN),
            "outputs": variable("output", outcome.true_outputs, "true outputs, without noise", OWN),
        }
    datasets = {name: xr.Dataset(variables) for name, variables in groups.items()}
    datasets["/"] = xr.Dataset(
        coords={"parameter": parameters.names, "output": [one.name for one in problem.outputs]},
        attrs={
            "title": study.config.title,
            "remarks": " ".join(problem.remarks),
            "config": study.config.model_dump_json(exclude_none=True),
        },
    )
    if isinstance(problem.model, Basin):
        datasets["basin"] = basin_group(problem.model, calibration.values, int(misfit.argmin()))
    return datasets


def _parameters(parameters: Parameters) -> dict[str, Any]:
    probability = np.arange(0.5, 100) / 100
    germs = from_unit(np.repeat(probability[:, None], len(parameters), 1), parameters.bounded)
    items = parameters.items
    low, high = np.transpose([one.prior.support for one in items])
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


def _outputs(problem: Problem) -> dict[str, Any]:
    def each(field: str, long_name: str, units: str | None = OWN) -> xr.Variable:
        return variable(
            "output", [getattr(one, field) for one in problem.outputs], long_name, units
        )

    predicted = np.isin(np.arange(len(problem.outputs)), problem.predicted)
    return {
        "site": each("site", "site; empty for a point of a map"),
        "quantity": each("quantity", "thickness, elevation, or the lithology of a fraction"),
        "unit": each("unit", "unit"),
        "from": each("start", "older age", "Ma"),
        "to": each("end", "younger age", "Ma"),
        "x": each("x", "distance east", "km"),
        "y": each("y", "distance north", "km"),
        "predicted": variable("output", predicted, "whether it is a row of predictions.csv"),
    }


def _screening(screening: Screening) -> dict[str, Any]:
    effects, both = screening.effects, "parameter output"
    rank = np.zeros(screening.data_share.size, int)
    rank[screening.kept] = np.arange(1, screening.kept.size + 1)
    return {
        "mu": variable(both, effects.mu, "mean elementary effect, per prior range", OWN),
        "sigma": variable(both, effects.sigma, "standard deviation of the effects", OWN),
        "mu_star": variable(both, effects.mu_star, "mean absolute effect", OWN),
        "data_share": variable(
            "parameter", screening.data_share, "share of the effect on the data"
        ),
        "prediction_share": variable(
            "parameter", screening.prediction_share, "share of the effect on predictions"
        ),
        "principal_share": variable(
            "parameter", screening.principal_share, "contribution to principal components"
        ),
        "rank": variable("parameter", rank, "rank among the kept; 0 if screened out"),
    }


def _surrogate(surrogate: Surrogate, kept: Ints, parameters: Parameters) -> dict[str, Any]:
    expansion, trials = surrogate.expansion, surrogate.trials
    first, total = expansion.sobol_indices()
    rmse = np.sqrt(np.mean(surrogate.control_residuals**2, axis=0))
    spread = surrogate.control_outputs[:, surrogate.fitted].std(axis=0)
    return {
        "input": variable(
            "input", [parameters.names[index] for index in kept], "kept parameter", OWN
        ),
        "output_index": variable("fitted", surrogate.fitted, "position along output"),
        "bounded": variable("input", expansion.bounded, "Legendre if true, else Hermite"),
        "degrees": variable("term input", expansion.degrees, "degree of each factor"),
        "coefficients": variable("term fitted", expansion.coefficients, "coefficient", OWN),
        "control_rmse": variable("fitted", rmse, "root-mean-square error on the control runs", OWN),
        "control_spread": variable("fitted", spread, "standard deviation of the control runs", OWN),
        "sobol_first": variable("input fitted", first, "first-order Sobol index"),
        "sobol_total": variable("input fitted", total, "total Sobol index"),
        "trial_degree": variable("trial", trials.degree, "highest degree of a trial fit"),
        "trial_threshold": variable("trial", trials.threshold, "least variance share of its terms"),
        "trial_terms": variable("trial fitted", trials.terms, "its number of terms"),
        "trial_rmse": variable("trial fitted", trials.rmse, "its root-mean-square error", OWN),
    }


def _bands(outputs: Floats, prefix: str, members: str) -> dict[str, Any]:
    return {
        f"{prefix}p{level:02}": variable(
            "output", band, f"{level}th percentile of the {members}", OWN
        )
        for level, band in zip(
            PERCENTILES, np.percentile(outputs, PERCENTILES, axis=0), strict=True
        )
    }
