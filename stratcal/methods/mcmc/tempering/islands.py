"""Populations that are weighted and resampled apart, so that no two share an ancestor."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from stratcal.arrays import Floats, Ints

SURVIVING = 0.55  # the effective share of particles that a rise in power leaves


def next_power(power: float, log_likelihood: Floats) -> float:
    finite = log_likelihood[np.isfinite(log_likelihood)]

    def surplus(log_rise: float) -> float:
        return 1 / np.sum(softmax(np.exp(log_rise) * finite) ** 2) / finite.size - SURVIVING

    most = np.log(1 - power)
    return 1.0 if surplus(most) >= 0 else power + float(np.exp(brentq(surplus, -700, most)))


def resample(log_weights: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each island's survivors, by systematic resampling, and the log of its mean weight."""
    islands, size = log_weights.shape
    ladders = np.cumsum(softmax(log_weights, axis=1), axis=1)
    rungs = (np.arange(size) + rng.random((islands, 1))) / size * ladders[:, -1:]
    survivors = np.array([np.searchsorted(*pair) for pair in zip(ladders, rungs, strict=True)])
    return survivors, logsumexp(log_weights, axis=1) - np.log(size)
