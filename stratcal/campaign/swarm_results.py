"""The groups of `results.nc` from screening, the surrogate and the swarms."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Ints
from stratcal.campaign.results import OWN, common_groups
from stratcal.campaign.screening import Screening
from stratcal.campaign.study import Study
from stratcal.campaign.surrogate import Surrogate
from stratcal.campaign.workflow import SwarmOutcome
from stratcal.problem.parameters import Parameters
from stratcal.problem.variables import variable


def swarm_result_groups(study: Study, outcome: SwarmOutcome) -> dict[str, xr.Dataset]:
    found, surrogate = outcome.calibration, outcome.surrogate
    misfit = np.mean(outcome.data.likelihood.residuals(found.outputs) ** 2, axis=1)
    groups = {
        "screening": _screening(outcome.screening),
        "surrogate": _surrogate(surrogate, outcome.screening.kept, study.problem.model.parameters),
        "calibration": {
            "parameters": variable("member parameter", found.values, "calibrated values", OWN),
            "outputs": variable("member output", found.outputs, "full model's outputs", OWN),
            "misfit": variable(
                "member", misfit, "full model's mean squared misfit over the errors"
            ),
            "surrogate_misfit": variable("member", found.surrogate_misfit, "swarm's objective"),
            "iterations": variable("member", found.iterations, "swarm's iterations"),
        },
    }
    common = common_groups(
        study, outcome.data, found.values, found.outputs, surrogate.control_outputs
    )
    return common | {name: xr.Dataset(variables) for name, variables in groups.items()}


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
