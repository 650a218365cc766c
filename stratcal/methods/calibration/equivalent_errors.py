"""Gaussian errors that stand for the real ones, for methods that can use no others."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from stratcal.arrays import Floats
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.noise import SIZES

FEWEST_DRAWS, MOST_DRAWS = 40, 400
AFFORDABLE = 4e9  # draws times the cube of the number of data


def depends_on_the_fit(likelihood: Likelihood) -> bool:
    return any(noise.relative or noise.tails or noise.unknown_size for noise in likelihood.noises)


def equivalent_covariance(likelihood: Likelihood, mean: Floats, prior: Floats) -> Floats:
    """`mean` and `prior` are the mean and covariance of the true data, before calibration.

    Heavy tails and unknown sizes are Gaussian errors of uncertain variance. Each variance gets
    its mean over Gibbs draws, since its likeliest value would make bands too narrow.
    """
    values, inflation = likelihood.observed, np.ones(likelihood.observed.size)
    if depends_on_the_fit(likelihood):
        count = int(np.clip(AFFORDABLE / values.size**3, FEWEST_DRAWS, MOST_DRAWS))
        draws = islice(_gibbs_draws(likelihood, mean, prior), count // 4, count)
        values, inflation = np.mean(list(draws), axis=0)
    return _covariance(likelihood, values, inflation)


def _covariance(likelihood: Likelihood, values: Floats, inflation: Floats) -> Floats:
    """If the true data were `values`, and each independent part's variance were inflated so."""
    spread, ranges = likelihood.spread(values), likelihood.slack**2 / 3
    covariance = np.diag(spread**2 * inflation)
    for noise in likelihood.noises:
        root = noise.correlate(np.diag(inflation[noise.data] ** 0.5)) * spread[noise.data]
        covariance[np.ix_(noise.data, noise.data)] = root.T @ root
        ranges[noise.data] /= noise.weight
    return covariance + np.diag(ranges)


def _gibbs_draws(
    likelihood: Likelihood, mean: Floats, prior: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """The true data, and the inflation of each error's variance that they lead one to expect."""
    rng, observed = np.random.default_rng(0), likelihood.observed
    variances, axes = np.linalg.eigh(prior)
    prior_root = axes * np.sqrt(np.maximum(variances, 0))
    values, inflation = observed, np.ones(observed.size)
    sizes = np.ones(len(likelihood.noises))

    def deviance(inflation: Floats) -> float:
        root = np.linalg.cholesky(prior + _covariance(likelihood, values, inflation))
        scores = solve_triangular(root, observed - mean, lower=True)
        return float(scores @ scores + 2 * np.log(root.diagonal()).sum())

    for number in cycle(range(sizes.size)):
        # Where the data say little of a size, Gibbs steps alone would creep through its range.
        if (noise := likelihood.noises[number]).unknown_size:
            leap = inflation.copy()
            leap[noise.data] *= (rng.choice(SIZES) / sizes[number]) ** 2
            if deviance(leap) - deviance(inflation) < 2 * rng.standard_exponential():
                inflation = leap
        covariance = _covariance(likelihood, values, inflation)
        guess = mean + prior_root @ rng.standard_normal(observed.size)
        noisy = guess + np.linalg.cholesky(covariance) @ rng.standard_normal(observed.size)
        values = guess + prior @ cho_solve(cho_factor(prior + covariance), observed - noisy)
        gaps, expected = (observed - values) / likelihood.spread(values), np.ones(observed.size)
        for index, noise in enumerate(likelihood.noises):
            scores, size = noise.whiten(gaps[noise.data]), 1.0
            if noise.unknown_size:
                size = SIZES[np.argmax(noise.size_odds(scores) + rng.gumbel(size=SIZES.size))]
            sizes[index] = size
            inflation[noise.data] = expected[noise.data] = size**2
            if dof := noise.tails:
                squares = dof * size**2 + scores**2
                inflation[noise.data] = squares / rng.chisquare(dof + 1, scores.size)
                expected[noise.data] = squares / (dof - 1)
        yield values, expected
