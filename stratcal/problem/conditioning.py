"""A random field, given measurements of some of its cells."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints

JITTER = 1e-10  # share of the variance that lets exact measurements lie close together


@dataclass(frozen=True)
class Measured:
    rows: Ints
    columns: Ints
    values: Floats
    error: float


def condition(
    mean: Floats, patterns: Floats, by_lag: Floats, measured: Measured
) -> tuple[Floats, Floats]:
    """The kriged mean, and the patterns less what the measurements explain of them.

    Both use the whole covariance, `by_lag`, so exact measurements are honoured by any number of
    terms, and terms keep their order and signs. The patterns' gain is the square-root one, which
    leaves the right variance where measurements have errors.
    """
    j, i = measured.rows, measured.columns
    among = by_lag[abs(j[:, None] - j), abs(i[:, None] - i)]
    noise = measured.error**2 + JITTER * by_lag[0, 0]
    variances, axes = np.linalg.eigh(among)
    variances = np.maximum(variances, 0) + noise
    toward = (measured.values - mean[j, i]) @ axes / variances
    away = patterns[:, j, i] @ axes / (variances + np.sqrt(variances * noise))
    weights = np.vstack([toward, -away]) @ axes.T
    maps, across = (
        np.concatenate([mean[None], patterns]),
        abs(i[:, None] - np.arange(mean.shape[1])),
    )
    for row in range(len(mean)):
        maps[:, row] += weights @ by_lag[abs(j - row)[:, None], across]
    return maps[0], maps[1:]
