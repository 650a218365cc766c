"""Populations that are weighted and resampled apart, so that no two share an ancestor."""

import numpy as np
import scipy
from scipy.special import logsumexp, softmax

from stratcal.arrays import Floats, Ints

SURVIVING = 0.55  # the effective share of particles that a rise in power leaves


def next_power(power: float, log_likelihood: Floats) -> float:
    """Judged island by island, since resampling does nothing about gaps between them."""
    solved = np.isfinite(log_likelihood).sum(axis=1)

    def surplus(log_rise: float) -> float:
        weights = softmax(np.exp(log_rise) * log_likelihood, axis=1)
        return float(np.mean(1 / np.sum(weights**2, axis=1) / solved)) - SURVIVING

    most = np.log(1 - power)
    if surplus(most) >= 0:
        return 1.0
    return power + float(np.exp(scipy.optimize.brentq(surplus, -700, most, xtol=1e-3)))


def resample(log_weights: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each island's survivors, by systematic resampling, and the log of its mean weight."""
    islands, size = log_weights.shape
    ladders = np.cumsum(softmax(log_weights, axis=1), axis=1)
    rungs = (np.arange(size) + rng.random((islands, 1))) / size * ladders[:, -1:]
    survivors = np.array([np.searchsorted(*pair) for pair in zip(ladders, rungs, strict=True)])
    return survivors, logsumexp(log_weights, axis=1) - np.log(size)
