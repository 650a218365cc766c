"""The surrogate stages: training runs, control runs and the fit."""

from dataclasses import asdict, dataclass, fields

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask
from stratcal.campaign.runs import Runner
from stratcal.campaign.schema import Config
from stratcal.campaign.study import stream
from stratcal.methods import NUMERICS_VERSION
from stratcal.methods.surrogate.designs import sobol_design, sparse_grid
from stratcal.methods.surrogate.expansion import Expansion, Trials
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw
from stratcal.store.fingerprint import fingerprint


@dataclass(frozen=True)
class Surrogate:
    expansion: Expansion  # of the fitted outputs, in the kept parameters
    trials: Trials
    fitted: Ints
    control_outputs: Floats  # all of the problem's
    control_residuals: Floats  # model minus surrogate, for the fitted outputs


@dataclass(frozen=True)
class Fit:
    germs: Floats
    outputs: Floats
    bounded: Mask
    degree: int
    choice: tuple[list[float], Floats, Floats] | None  # thresholds, and the control runs that judge

    @property
    def fingerprint(self) -> str:
        return fingerprint(NUMERICS_VERSION, self)

    def __call__(self, _: Floats) -> Arrays:
        given = self.germs, self.outputs, self.bounded, self.degree
        expansion, trials = (
            fit_thresholded(*given, *self.choice) if self.choice else fit_sparse(*given)
        )
        return {name: array[None] for name, array in (asdict(expansion) | asdict(trials)).items()}


def with_others(germs: Floats, kept: Ints, config: Config) -> Floats:
    """Freezes the screened-out parameters at their medians, if the config says so."""
    if config.screening.others == "vary":
        return germs
    return np.where(np.isin(np.arange(germs.shape[1]), kept), germs, 0.0)


def build_surrogate(runner: Runner, kept: Ints, config: Config) -> Surrogate:
    settings, bounded = config.surrogate, runner.problem.model.parameters.bounded
    if settings.design == "sobol":
        # With every parameter varying, these runs outlive any change to the data or the ranking.
        design = with_others(
            sobol_design(settings.runs, bounded, stream(config.seed, "training")), kept, config
        )
    else:
        grid = sparse_grid(settings.level, bounded[kept])
        design = np.zeros((len(grid), bounded.size))
        design[:, kept] = grid
    control = with_others(
        draw(settings.control_runs, bounded, stream(config.seed, "control")), kept, config
    )
    fitted = runner.problem.wanted
    outputs = runner.at_germs("training", design)[:, fitted]
    control_outputs = runner.at_germs("control", control)
    held_germs, held_outputs = control[:, kept], control_outputs[:, fitted]

    choice = (
        (settings.thresholds, held_germs, held_outputs) if settings.fit == "thresholded" else None
    )
    fit = Fit(design[:, kept], outputs, bounded[kept], settings.degree, choice)
    stored = runner.driver.map("fit", fit, np.zeros((1, 1)), batch=1)
    expansion = Expansion(*(stored[field.name][0] for field in fields(Expansion)))
    trials = Trials(*(stored[field.name][0] for field in fields(Trials)))
    return Surrogate(
        expansion, trials, fitted, control_outputs, held_outputs - expansion(held_germs)
    )
