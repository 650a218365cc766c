"""The surrogate stages: training runs, control runs and the fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.campaign.calls import Call, stored_calls
from stratcal.campaign.ensemble import Ensemble
from stratcal.campaign.runs import Runner
from stratcal.campaign.schema import Config
from stratcal.methods.surrogate.designs import sobol_design, sparse_grid
from stratcal.methods.surrogate.expansion import Expansion, Trials
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw, stream
from stratcal.problem.likelihood import Likelihood


@dataclass(frozen=True)
class Fit:
    expansion: Expansion  # of the fitted outputs, in the kept parameters
    trials: Trials


@dataclass(frozen=True)
class Surrogate:
    fit: Fit
    kept: Ints
    fitted: Ints
    control: Ensemble

    def of_data(self, likelihood: Likelihood) -> Expansion:
        return self.fit.expansion.select(np.searchsorted(self.fitted, likelihood.output))


def _fit(method: str, *arguments: Any) -> Fit:
    fit: Any = fit_thresholded if method == "thresholded" else fit_sparse
    return Fit(*fit(*arguments))


def with_others(germs: Floats, kept: Ints, config: Config) -> Floats:
    """Freezes the screened-out parameters at their medians, if the config says so."""
    if config.screening.others == "vary":
        return germs
    return np.where(np.isin(np.arange(germs.shape[1]), kept), germs, 0.0)


def build_surrogate(runner: Runner, kept: Ints, config: Config) -> Surrogate:
    settings, bounded = config.surrogate, runner.problem.model.parameters.bounded
    design, fitted = training_design(bounded, kept, config), runner.problem.wanted
    # Failed runs are left out, so the surrogate and its error are those of members that run.
    training = Ensemble.of(design, runner.at_germs("training", design))
    germs = control_design(bounded, kept, config)
    control = Ensemble.of(germs, runner.at_germs("control", germs))

    runs = training.germs[:, kept], training.outputs[:, fitted]
    arguments: tuple[Any, ...] = *runs, bounded[kept], settings.degree
    if settings.fit == "thresholded":
        arguments += settings.thresholds, control.germs[:, kept], control.outputs[:, fitted]
    elif (screened := np.delete(training.germs, kept, axis=1)).any():
        arguments += (screened,)
    [fit] = stored_calls(runner.driver, "fit", [Call.of(_fit, settings.fit, *arguments)])
    return Surrogate(fit, kept, fitted, control)


def control_design(bounded: Mask, kept: Ints, config: Config) -> Floats:
    germs = draw(config.surrogate.control_runs, bounded, stream(config.seed, "control"))
    return with_others(germs, kept, config)


def training_design(bounded: Mask, kept: Ints, config: Config) -> Floats:
    settings = config.surrogate
    if settings.design == "sobol":
        # With every parameter varying, these runs outlive any change to the data or the ranking.
        germs = sobol_design(settings.runs, bounded, stream(config.seed, "training"))
        return with_others(germs, kept, config)
    grid = sparse_grid(settings.level, bounded[kept])
    germs = np.zeros((len(grid), bounded.size))
    germs[:, kept] = grid
    return germs
