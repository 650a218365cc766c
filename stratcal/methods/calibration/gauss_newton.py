"""Gauss-Newton descent on many small least-squares problems at once."""

from collections.abc import Callable

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.methods.calibration.response import squared_norm

PROBE = 0.01  # long enough for differences in single precision
STEP_LENGTHS = np.array([0.0, 0.03, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5])


def descend(
    residuals: Callable[[Floats, Ints], Floats], points: Floats, steps: int, tolerance: float
) -> tuple[Floats, Floats, Floats]:
    """From `points` (problems, inputs): the last points, their sums of squares and `J.T @ J`.

    `residuals(points, problems)` maps (problems, trials, inputs) to (problems, trials, residuals).
    A problem stops once a step gains less than `tolerance`.
    """
    problems, inputs = points.shape
    points, running = points.copy(), np.arange(problems)
    values, curvature = np.empty(problems), np.empty((problems, inputs, inputs))
    probes = PROBE * np.vstack([np.zeros(inputs), np.eye(inputs)])
    for _ in range(steps):
        probed = residuals(points[running, None] + probes, running).astype(np.float64)
        slopes = (probed[:, 1:] - probed[:, :1]) / PROBE
        curvature[running] = slopes @ slopes.mT
        step = -np.linalg.solve(curvature[running], slopes @ probed[:, :1].mT).mT
        trials = points[running, None] + STEP_LENGTHS[:, None] * step
        squares = squared_norm(residuals(trials, running))
        best = np.arange(running.size), np.nanargmin(squares, axis=1)
        points[running], values[running] = trials[best], squares[best]
        running = running[squares[:, 0] - squares[best] > tolerance]
        if not running.size:
            break
    return points, values, curvature
