"""Gaussian errors that stand for the real ones, for methods that can use no others."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.noise import SIZES

MOST_ROUNDS = 40
SETTLED = 0.01


def depends_on_the_fit(likelihood: Likelihood) -> bool:
    return any(noise.relative or noise.tails or noise.unknown_size for noise in likelihood.noises)


def error_covariance(likelihood: Likelihood, values: Floats, inflation: Floats) -> Floats:
    """If the true data were `values`, and each independent part's variance were inflated so."""
    spread = likelihood.spread(values)
    covariance = np.diag(spread**2 * inflation)
    for noise in likelihood.noises:
        root = noise.correlate(np.diag(inflation[noise.data] ** 0.5)) * spread[noise.data]
        covariance[np.ix_(noise.data, noise.data)] = root.T @ root
    return covariance + np.diag(likelihood.slack**2 / 3)


def equivalent_covariance(likelihood: Likelihood, mean: Floats, prior: Floats) -> Floats:
    """`mean` and `prior` are the mean and covariance of the true data, before calibration.

    Heavy tails and unknown sizes are Gaussian errors of uncertain variance, which expectation
    maximisation estimates. An outlier gets a large variance, and a misfit data set a large size.
    """
    observed = likelihood.observed
    values, inflation, size = observed, np.ones(observed.size), np.ones(observed.size)
    covariance = error_covariance(likelihood, values, inflation)
    for _ in range(MOST_ROUNDS if depends_on_the_fit(likelihood) else 0):
        share = np.linalg.solve(prior + covariance, covariance).T
        error, doubt = share @ (observed - mean), covariance - share @ covariance
        values = observed - error
        spread = likelihood.spread(values)
        for noise in likelihood.noises:
            own = noise.data
            whitening = noise.whiten(np.diag(1 / spread[own]))
            squares = (error[own] @ whitening) ** 2
            squares += np.sum(whitening * (doubt[np.ix_(own, own)] @ whitening), axis=0)
            if noise.tails:
                inflation[own] = (noise.tails + squares / size[own]) / (noise.tails + 1)
            if noise.unknown_size:
                size[own] = np.clip(np.mean(squares / inflation[own]), *SIZES[[0, -1]] ** 2)
        before, covariance = covariance, error_covariance(likelihood, values, inflation * size)
        if np.allclose(covariance.diagonal(), before.diagonal(), rtol=SETTLED):
            break
    return covariance
