"""The groups of `results.nc` that every campaign has, whatever its method."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats
from stratcal.campaign.results.chains import chain_groups, leading_first
from stratcal.campaign.results.ensemble import ensemble_groups
from stratcal.campaign.results.problem import observed_variables, problem_groups, protected_files
from stratcal.campaign.running.failures import Failures
from stratcal.campaign.stages.stretches import values_at
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import Outcome
from stratcal.methods.scores import LEVELS, bands
from stratcal.models.aquifer import datasets as aquifer
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.basin import datasets as basin
from stratcal.models.basin.model import Basin
from stratcal.problem.model import Model
from stratcal.problem.variables import OWN, variable


def fitting_members(model: Model, outcome: Outcome) -> tuple[Floats, Floats]:
    """The values and outputs from which the bands come."""
    if outcome.calibration and not outcome.samples:
        found = outcome.calibration.latest
        return model.parameters.values(found.germs), found.outputs
    lead = outcome.samples[leading_first(outcome)[0]]
    return values_at(model, np.concatenate(list(lead.position))), np.concatenate(list(lead.outputs))


def result_groups(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    return _common(study, outcome) | ensemble_groups(study, outcome) | chain_groups(study, outcome)


def _common(study: Study, outcome: Outcome) -> dict[str, xr.Dataset]:
    problem, model, likelihood = study.problem, study.problem.model, outcome.likelihood
    values, outputs = fitting_members(model, outcome)
    prior = outcome.groundwork.prior.outputs
    residuals = likelihood.whitened(np.median(outputs, axis=0).astype(float))
    groups: dict[str, dict[str, Any]] = {
        "observed_data": observed_variables(problem, likelihood)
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
        found["/"].attrs |= protected_files(study)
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


def _bands(outputs: Floats, prefix: str, members: str) -> dict[str, Any]:
    return {
        f"{prefix}p{level:02}": variable(
            "output", band, f"{level}th percentile of the {members}", OWN
        )
        for level, band in zip(LEVELS, bands(outputs), strict=True)
    }
