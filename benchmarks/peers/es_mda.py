"""ES-MDA in iterative_ensemble_smoother. It is under the GPL, so only this benchmark uses it."""

import numpy as np
from harness.problems import ERROR
from harness.processes import timed
from iterative_ensemble_smoother import ESMDA
from scipy.special import ndtr


def smooth(model, members, inflations):
    """The seconds of its updates, and the members after them."""
    _smooth(model, 10, inflations)  # imports
    return _smooth(model, members, inflations)


def _smooth(model, members, inflations):
    normal = np.random.default_rng(model.seed).standard_normal((model.inputs, members))
    variances = np.full(model.outputs, ERROR**2)
    smoother, seconds = ESMDA(variances, model.observed, inflations, model.seed), 0
    for _ in inflations:
        data = model(2 * ndtr(normal.T) - 1).T
        preparing, _ = timed(smoother.prepare_assimilation, Y=data)
        moving, normal = timed(smoother.assimilate_batch, X=normal)
        seconds += preparing + moving
    return seconds, 2 * ndtr(normal.T) - 1
