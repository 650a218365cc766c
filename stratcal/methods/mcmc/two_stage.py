"""Builds the first stage of a two-stage sampler, and learns its error during warm-up."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from stratcal.arrays import Arrays, Floats, Mask
from stratcal.methods.calibration.model_error import MIN_RUNS, model_error
from stratcal.methods.mcmc.chains import Target, Workers
from stratcal.methods.mcmc.screen import Screen
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.problem.germs import from_normal

PRIOR_RUNS = 100  # that give the first error model
RECENT_RUNS = 500  # that give each later one
REFIT_EVERY = 4  # rounds


@dataclass(frozen=True)
class TwoStage:
    first: Literal["coarse", "chaos"] = "coarse"
    steps: int = 1  # on the first stage, for each step of the full model
    # The paper's way: one standard deviation that replaces the data's errors on the first stage.
    error: float | None = None
    runs: int = 1000  # of the full model, to which a chaos is fitted
    degree: int = 3  # the chaos's highest
    bounded: Mask | None = None  # which priors are bounded; by default none


class ScreenTuner:
    """Holds the current screen, which is None for a sampler of one stage."""

    def __init__(self, settings: TwoStage | None, workers: Workers) -> None:
        self.workers = workers
        self.learns = settings is not None and settings.error is None
        self.screen = _plain_screen(settings, workers) if settings else None
        if self.learns:
            rng = workers.stream("error model")
            self.points = rng.standard_normal((PRIOR_RUNS, workers.parameters))
            self.outputs = workers.evaluate(self.points)
            self._refit()

    def learn(self, history: Arrays, rounds_left: int) -> None:
        """The error that matters is the one near the chains, so only recent runs count."""
        if not self.learns:
            return
        points, outputs = (
            history[name].swapaxes(0, 1) for name in ("trial_position", "trial_outputs")
        )
        sound = np.isfinite(self.workers.likelihood(outputs))
        self.points = np.concatenate([self.points, points[sound]])[-RECENT_RUNS:]
        self.outputs = np.concatenate([self.outputs, outputs[sound]])[-RECENT_RUNS:]
        if rounds_left % REFIT_EVERY == 0:
            self._refit()

    def _refit(self) -> None:
        assert self.screen
        workers = self.workers
        target = Target(workers.evaluate, workers.likelihood, lambda at: workers.evaluate(at, True))
        gaps = workers.likelihood.residuals(self.outputs) - self.screen.residuals(
            target, self.points
        )
        gaps = gaps[np.isfinite(gaps).all(axis=1)]
        if len(gaps) >= MIN_RUNS:
            fit = workers.compute(fit_error, gaps)
            self.screen = replace(self.screen, shift=fit["shift"], whitening=fit["whitening"])


def fit_error(gaps: Floats) -> Arrays:
    """From the full model's residuals minus the first stage's, as (runs, data)."""
    shift, covariance = model_error(gaps, np.ones(gaps.shape[1]))
    variances, directions = np.linalg.eigh(covariance)
    return {"shift": shift, "whitening": directions / np.sqrt(1 + np.maximum(variances, 0))}


def fit_chaos(germs: Floats, residuals: Floats, bounded: Mask, degree: int) -> Arrays:
    expansion, _ = fit_sparse(germs, residuals, bounded, degree)
    return {"degrees": expansion.degrees, "coefficients": expansion.coefficients}


def _plain_screen(settings: TwoStage, workers: Workers) -> Screen:
    errors = workers.likelihood.errors
    weights = errors / (errors if settings.error is None else settings.error)
    expansion = _chaos(settings, workers) if settings.first == "chaos" else None
    return Screen(np.zeros(errors.size), np.diag(weights), expansion, settings.steps)


def _chaos(settings: TwoStage, workers: Workers) -> Expansion:
    bounded = np.zeros(workers.parameters, bool) if settings.bounded is None else settings.bounded
    points = workers.stream("chaos").standard_normal((settings.runs, workers.parameters))
    residuals = workers.likelihood.residuals(workers.evaluate(points))
    sound = np.isfinite(residuals).all(axis=1)
    germs = from_normal(points[sound], bounded)
    fit = workers.compute(fit_chaos, germs, residuals[sound], bounded, settings.degree)
    return Expansion(bounded, fit["degrees"], fit["coefficients"])
