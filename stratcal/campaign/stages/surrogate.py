"""The surrogate stages: training runs, control runs and the fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.campaign.config.schema import Config
from stratcal.campaign.running.calls import Call, stored_calls
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.stages.ensemble import Ensemble
from stratcal.methods.surrogate.designs import sobol_design, sparse_grid
from stratcal.methods.surrogate.expansion import Expansion, Trials
from stratcal.methods.surrogate.sparse_fit import SparseFit
from stratcal.methods.surrogate.term_search import Found
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw, stream
from stratcal.problem.likelihood import Likelihood

T = TypeVar("T")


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

    runs = training.germs[:, kept], training.outputs[:, fitted], bounded[kept], settings.degree
    if settings.fit == "thresholded":
        tests = control.germs[:, kept], control.outputs[:, fitted]
        fit = _stored(runner, "fit", _thresholded, *runs, settings.thresholds, *tests)
    else:
        screened = np.delete(training.germs, kept, axis=1)
        fit = _shared_sparse_fit(runner, *runs, screened if screened.any() else None)
    return Surrogate(fit, kept, fitted, control)


def _shared_sparse_fit(runner: Runner, *arguments: Any) -> Fit:
    fit = _stored(runner, "candidates", SparseFit.of, *arguments)
    search = Call.of(SparseFit.search, fit, device=runner.work.device)
    parts = stored_calls(runner.driver, "terms", [search.given(part) for part in range(fit.parts)])
    return _stored(runner, "fit", _joined, fit, parts)


def _stored(runner: Runner, stage: str, function: Callable[..., T], *arguments: Any) -> T:
    call = Call.of(function, *arguments, device=runner.work.device)
    return stored_calls(runner.driver, stage, [call])[0]


def _thresholded(*arguments: Any) -> Fit:
    return Fit(*fit_thresholded(*arguments))


def _joined(fit: SparseFit, parts: list[Found]) -> Fit:
    return Fit(*fit.joined(parts))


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
