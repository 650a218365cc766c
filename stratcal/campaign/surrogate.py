"""The surrogate stages: training runs, control runs and the fit."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask
from stratcal.campaign.calls import stored_call
from stratcal.campaign.runs import Runner, succeeded
from stratcal.campaign.schema import BasinConfig
from stratcal.methods.surrogate.designs import sobol_design, sparse_grid
from stratcal.methods.surrogate.expansion import Expansion, Trials
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw, stream


@dataclass(frozen=True)
class Surrogate:
    expansion: Expansion  # of the fitted outputs, in the kept parameters
    trials: Trials
    fitted: Ints
    control_germs: Floats  # of the kept parameters
    control_outputs: Floats  # all of the problem's
    control_residuals: Floats  # model minus surrogate, for the fitted outputs


def _fit(method: str, *arguments: Any) -> Arrays:
    fit: Any = fit_thresholded if method == "thresholded" else fit_sparse
    expansion, trials = fit(*arguments)
    return asdict(expansion) | asdict(trials)


def with_others(germs: Floats, kept: Ints, config: BasinConfig) -> Floats:
    """Freezes the screened-out parameters at their medians, if the config says so."""
    if config.screening.others == "vary":
        return germs
    return np.where(np.isin(np.arange(germs.shape[1]), kept), germs, 0.0)


def build_surrogate(runner: Runner, kept: Ints, config: BasinConfig) -> Surrogate:
    settings, bounded = config.surrogate, runner.problem.model.parameters.bounded
    design, fitted = _design(bounded, kept, config), runner.problem.wanted
    outputs = runner.at_germs("training", design)
    # Failed runs are left out, so the surrogate and its error are those of members that run.
    design, outputs = design[succeeded(outputs)], outputs[np.ix_(succeeded(outputs), fitted)]
    control = draw(settings.control_runs, bounded, stream(config.seed, "control"))
    control_outputs = runner.at_germs("control", with_others(control, kept, config))
    control, control_outputs = (a[succeeded(control_outputs)] for a in (control, control_outputs))
    held_germs, held_outputs = control[:, kept], control_outputs[:, fitted]

    arguments: tuple[Any, ...] = design[:, kept], outputs, bounded[kept], settings.degree
    if settings.fit == "thresholded":
        arguments += settings.thresholds, held_germs, held_outputs
    elif (screened := np.delete(design, kept, axis=1)).any():
        arguments += (screened,)
    stored = stored_call(runner.driver, "fit", _fit, settings.fit, *arguments)
    expansion = Expansion(*(stored[field.name] for field in fields(Expansion)))
    trials = Trials(*(stored[field.name] for field in fields(Trials)))
    residuals = held_outputs - expansion(held_germs)
    return Surrogate(expansion, trials, fitted, held_germs, control_outputs, residuals)


def _design(bounded: Mask, kept: Ints, config: BasinConfig) -> Floats:
    settings = config.surrogate
    if settings.design == "sobol":
        # With every parameter varying, these runs outlive any change to the data or the ranking.
        germs = sobol_design(settings.runs, bounded, stream(config.seed, "training"))
        return with_others(germs, kept, config)
    grid = sparse_grid(settings.level, bounded[kept])
    germs = np.zeros((len(grid), bounded.size))
    germs[:, kept] = grid
    return germs
