"""Bands from an ensemble, and how well they hold a truth. Members lie along the first axis."""

import numpy as np

from stratcal.arrays import Floats

LEVELS = (5, 50, 95)
LEAST_SPREAD = {"m": 3.0, "1": 0.01}  # by unit; an output that varies less tests nothing


def bands(members: Floats) -> Floats:
    """A further member falls between the outer two nine times in ten, even if members are few."""
    return np.percentile(members, LEVELS, axis=0, method="weibull").astype(float)


def crps(members: Floats, truth: Floats) -> Floats:
    """The continuous ranked probability score, without a bias for the ensemble's size."""
    count = len(members)
    apart = (2 * np.arange(count) - count + 1) @ np.sort(members, axis=0) / (count * (count - 1))
    return np.abs(members - truth).mean(axis=0) - apart


def rank(members: Floats, truth: Floats, rng: np.random.Generator) -> Floats:
    """From 0 to 1, and uniform if the truth is like a member. Ties are broken at random."""
    below, ties = np.sum(members < truth, axis=0), np.sum(members == truth, axis=0)
    return (below + rng.random(truth.shape) * (ties + 1)) / (len(members) + 1)


def interval_score(low: Floats, high: Floats, truth: Floats) -> Floats:
    """Of 90% bands: the width, plus 20 times any miss. Lower is better."""
    return high - low + 20 * (np.maximum(low - truth, 0) + np.maximum(truth - high, 0))
