"""Gauss-Newton descent on many perturbed copies of a posterior at once."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, library
from stratcal.methods.calibration.response import squared_norm
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior

STEP_LENGTHS = np.array([0.0, 0.03, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5], np.float32)


@dataclass(frozen=True, eq=False)
class Perturbed:
    """Least-squares problems, each with its own data and its own mean of the prior."""

    posterior: SurrogatePosterior
    target: Floats  # (problems, directions)
    prior_mean: Floats  # (problems, inputs)

    def squares(self, normal: Floats, problems: Ints) -> Floats:
        """The sums of squares (problems, trials) at points (problems, trials, inputs)."""
        data = self.posterior.respond(normal) - self.target[problems][:, None]
        return squared_norm(data) + squared_norm(normal - self.prior_mean[problems][:, None])

    def linearised(self, normal: Floats, problems: Ints) -> tuple[Floats, Floats]:
        """`J.T @ J` and `J.T @ residuals` at a point of each."""
        slopes = self.posterior.slopes(normal).astype(np.float64)
        data = self.posterior.respond(normal) - self.target[problems]
        gradient = slopes @ data[..., None] + (normal - self.prior_mean[problems])[..., None]
        return slopes @ slopes.mT + library(normal).eye(normal.shape[1]), gradient


def descend(
    problems: Perturbed, points: Floats, steps: int, tolerance: float
) -> tuple[Floats, Floats, Floats]:
    """From `points` (problems, inputs): the last points, their sums of squares and `J.T @ J`.

    A problem stops once a step gains less than `tolerance`.
    """
    xp, (count, inputs) = library(points), points.shape
    points, running, lengths = points.copy(), xp.arange(count), xp.asarray(STEP_LENGTHS)
    values, curvatures = xp.empty(count), xp.empty((count, inputs, inputs))
    for _ in range(steps):
        curvature, gradient = problems.linearised(points[running], running)
        step = np.linalg.solve(curvature, gradient).mT.astype(np.float32)
        trials = points[running][:, None] - lengths[:, None] * step
        squares = problems.squares(trials, running)
        best = xp.arange(running.size), np.nanargmin(squares, axis=1)
        points[running], values[running] = trials[best], squares[best]
        curvatures[running] = curvature
        running = running[np.flatnonzero(squares[:, 0] - squares[best] > tolerance)]
        if not running.size:
            break
    return points, values, curvatures
