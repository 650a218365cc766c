"""The groups of `results.nc` from screening, the surrogate and the calibrated ensemble."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.campaign.stages.ensemble import Round
from stratcal.campaign.stages.screening import Screening
from stratcal.campaign.stages.surrogate import Surrogate
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import Groundwork, Outcome
from stratcal.problem.parameters import Parameters
from stratcal.problem.variables import OWN, variable

SURROGATE_NAME = "surrogate.nc"  # the file of one that was fitted alone
DETAILS = {
    "misfit": ("surrogate_misfit", "misfit on the surrogate"),
    "iterations": ("iterations", "swarm's iterations"),
}
ROUNDS = {
    "runs": "runs that succeeded in this round",
    "misfit": "median member's mean squared misfit over the errors",
    "shift": "change of the bands beyond chance, over their width",
}


def ensemble_groups(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    history, groundwork = outcome.calibration, outcome.groundwork
    if not history:
        return {}
    found, parameters = history.latest, study.problem.model.parameters
    misfit = np.mean(outcome.likelihood.residuals(found.outputs) ** 2, axis=1)
    values = parameters.values(found.germs)
    members = {
        "parameters": variable("member parameter", values, "calibrated values", OWN),
        "outputs": variable("member output", found.outputs, "full model's outputs", OWN),
        "misfit": variable("member", misfit, "full model's mean squared misfit over the errors"),
    }
    for detail, (name, long_name) in DETAILS.items():
        if detail in found.details:
            members[name] = variable("member", found.details[detail], long_name)
    for name, column in zip(Round._fields, zip(*history.rounds, strict=True), strict=True):
        members[f"round_{name}"] = variable("round", column, ROUNDS[name])
    facts = {name: value.item() for name, value in found.details.items() if not value.ndim}
    attributes = {"method": study.config.calibration.method} | facts
    calibration = xr.Dataset(members, attrs=attributes)
    return {"calibration": calibration} | groundwork_groups(groundwork, parameters)


def groundwork_groups(groundwork: Groundwork, parameters: Parameters) -> dict[str, xr.Dataset]:
    if not (groundwork.screening and groundwork.surrogate):
        return {}
    return {
        "screening": screening_group(groundwork.screening),
        "surrogate": xr.Dataset(_surrogate(groundwork.surrogate, parameters)),
    }


def screening_group(screening: Screening) -> xr.Dataset:
    effects, both = screening.effects, "parameter output"
    rank = np.zeros(screening.data_share.size, int)
    rank[screening.kept] = np.arange(1, screening.kept.size + 1)
    variables = {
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
    return xr.Dataset(variables)


def _surrogate(surrogate: Surrogate, parameters: Parameters) -> dict[str, Any]:
    expansion, trials, kept = surrogate.fit.expansion, surrogate.fit.trials, surrogate.kept
    control = surrogate.control.outputs[:, surrogate.fitted]
    first, total = expansion.sobol_indices()
    rmse = np.sqrt(np.mean((control - expansion(surrogate.control.germs[:, kept])) ** 2, axis=0))
    spread = control.std(axis=0)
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
