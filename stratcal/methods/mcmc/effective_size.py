"""How many independent draws chains are worth, as ArviZ counts them.

Draws are (chain, draw, parameter). Chains that are too short or have never moved are worth none.
"""

import numpy as np
import scipy

from stratcal.arrays import Arrays, Floats
from stratcal.methods.mcmc.diagnostics import LEAST_DRAWS, rank_normalise, rhat, split

TAILS = (0.05, 0.95)


def by_parameter(draws: Floats) -> Arrays:
    """R-hat and both sizes, a parameter at a time so that its draws stay in the cache."""
    found = []
    for own in np.ascontiguousarray(np.moveaxis(draws, 2, 0))[..., None]:
        ranked = rank_normalise(split(own)) if own.shape[1] >= LEAST_DRAWS else None
        found.append((rhat(own, ranked), bulk_ess(own, ranked), tail_ess(own)))
    return dict(zip(("rhat", "ess_bulk", "ess_tail"), np.hstack(found), strict=True))


def bulk_ess(draws: Floats, ranked: Floats | None = None) -> Floats:
    if draws.shape[1] < LEAST_DRAWS:
        return np.zeros(draws.shape[2])
    ranked = rank_normalise(split(draws)) if ranked is None else ranked
    return _effective_size(ranked[0])


def tail_ess(draws: Floats) -> Floats:
    if draws.shape[1] < LEAST_DRAWS:
        return np.zeros(draws.shape[2])
    halves, limits = split(draws), np.quantile(draws, TAILS, axis=(0, 1))
    return np.minimum(*(_effective_size((halves <= limit) * 1.0) for limit in limits))


def mcse_mean(draws: Floats) -> Floats:
    """The Monte Carlo standard error of each mean."""
    error = np.full(draws.shape[2], np.inf)
    if draws.shape[1] < LEAST_DRAWS:
        return error
    size = _effective_size(split(draws))
    return np.divide(draws.std(axis=(0, 1), ddof=1), np.sqrt(size), out=error, where=size > 0)


def _effective_size(halves: Floats) -> Floats:
    chains, length, _ = halves.shape
    series = np.ascontiguousarray(halves.transpose(2, 0, 1))
    moves = np.ptp(series, axis=2).any(axis=1)
    means = series.mean(axis=2, keepdims=True)
    padded = scipy.fft.next_fast_len(2 * length, real=True)
    spectrum = scipy.fft.rfft(series - means, padded)
    power = np.mean(spectrum.real**2 + spectrum.imag**2, axis=1)
    covariance = scipy.fft.irfft(power, padded)[:, :length] / length
    within = covariance[:, :1] * length / (length - 1)
    total = covariance[:, :1] + means.var(axis=1, ddof=1)
    correlation = 1 - (within - covariance) / np.where(moves[:, None], total, 1.0)
    correlation[:, 0] = 1
    time = np.maximum(_autocorrelation_time(correlation), 1 / np.log10(chains * length))
    return np.where(moves, chains * length / time, 0.0)


def _autocorrelation_time(correlation: Floats) -> Floats:
    """Geyer's estimate: sums of pairs of lags, made monotone, up to the first that is negative."""
    last = max((correlation.shape[1] - 3) // 2, 0)
    even = correlation[:, : 2 * last + 1 : 2]
    pairs = even + correlation[:, 1 : 2 * last + 2 : 2]
    counted = np.logical_and.accumulate(pairs > 0, axis=1)
    counted[:, last] = False
    end = np.arange(len(pairs)), counted.sum(axis=1)
    rest = np.where((even[end] > 0) | (pairs[end] >= 0), even[end], 0.0)
    return 2 * np.sum(np.minimum.accumulate(pairs, axis=1) * counted, axis=1) - 1 + rest
