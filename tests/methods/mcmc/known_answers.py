"""Posteriors whose moments are known, and the one statistical test of a sampler against them."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import multivariate_normal

from stratcal.methods.mcmc.chains import Forward, Target
from stratcal.methods.mcmc.effective_size import mcse_mean
from stratcal.methods.mcmc.local import LocalWorkers
from stratcal.methods.mcmc.sampling import sample
from stratcal.methods.mcmc.stopping import Stopping
from stratcal.problem.likelihood import Likelihood

STANDARD_ERRORS = 4.5  # one sound moment in 150,000 lies further out


@dataclass(frozen=True)
class Case:
    """Moments are of `unit` times the standard normal coordinates."""

    target: Target
    mean: np.ndarray
    variance: np.ndarray
    unit: float | np.ndarray = 1.0
    log_evidence: float | None = None  # with the likelihood's constant
    kurtosis: float | np.ndarray = 1.0  # where tails are heavy
    largest_error: float = 0.07  # of a mean, in standard deviations; more would hide a fault

    def workers(self, seed=0):
        return LocalWorkers(self.target, self.mean.size, seed)


def zero_data(count):
    """For a model whose outputs are residuals already."""
    return Likelihood(np.arange(count), np.zeros(count), np.ones(count))


def linear_gaussian():
    """Its last output is not observed, and its coarse model is biased by several errors."""
    rng = np.random.default_rng(1)
    matrix, errors = rng.normal(0, 0.6, (7, 4)), np.linspace(0.5, 1.0, 6)
    seen, drift = matrix[:6], rng.normal(0, 0.15, matrix.shape)
    observed = seen @ np.array([1.5, -1.0, 0.5, 1.0]) + errors * rng.standard_normal(6)
    covariance = np.linalg.inv(np.eye(4) + seen.T / errors**2 @ seen)
    target = Target(
        lambda points: points @ matrix.T,
        Likelihood(np.arange(6), observed, errors),
        lambda points: (points + 0.4) @ (matrix + drift).T,
    )
    evidence = multivariate_normal(cov=seen @ seen.T + np.diag(errors**2)).logpdf(observed)
    mean = covariance @ seen.T @ (observed / errors**2)
    return Case(target, mean, np.diag(covariance), log_evidence=evidence)


def failing_runs():
    """Runs fail where the first parameter is negative, which leaves it half-normal.

    The coarse model fails in a different place, where the posterior has much of its mass.
    """

    def failing(column) -> Forward:
        return lambda points: np.where(points[:, [column]] < 0, np.nan, points[:, 1:])

    target = Target(failing(0), zero_data(1), failing(1))
    return Case(target, np.array([np.sqrt(2 / np.pi), 0]), np.array([1 - 2 / np.pi, 0.5]))


def twisted_gaussian(parameters=4, twist=0.1):
    """The second coordinate plus `twist` (first^2 - 100) is standard normal.

    The first has its own distribution as its prior. The second's prior is wide, and an output
    cancels it, which is possible for as far as 10 standard deviations of the first.
    """
    unit = np.array([10.0, 100.0] + [1.0] * (parameters - 2))

    def forward(points):
        first, second = (points * unit)[:, :2].T
        ridge = second + twist * (first**2 - 100)
        return np.column_stack([ridge, np.sqrt(np.maximum(100 - points[:, 1] ** 2, 0))])

    target = Target(forward, zero_data(2), lambda points: forward(points) + np.array([0.5, 0]))
    variance = np.array([100, 1 + 2 * (100 * twist) ** 2] + [1] * (parameters - 2))
    kurtosis = np.array(
        [3, 3 + 48 * (100 * twist) ** 4 / variance[1] ** 2] + [3] * (parameters - 2)
    )
    return Case(target, np.zeros(parameters), variance, unit, kurtosis=kurtosis, largest_error=0.15)


def two_modes(parameters=10, unit=5.0):
    """1/3 N(-5, I) + 2/3 N(5, I), as a prior of width `unit` and a likelihood that undoes it."""
    shrink = 1 - unit**-2

    def forward(points):
        # Each mode over the prior is a Gaussian of its own, and the two have the same height.
        lower, upper = (shrink**0.5 * (unit * points - mode / shrink) for mode in (-5, 5))
        densities = [-0.5 * np.sum(scores**2, axis=1) for scores in (lower, upper)]
        densities = np.log([[1 / 3], [2 / 3]]) + densities
        scores = np.where((densities[0] > densities[1])[:, None], lower, upper)
        rest = -2 * np.logaddexp(*densities) - np.sum(scores**2, axis=1)
        return np.column_stack([scores, np.sqrt(np.maximum(rest, 0))])

    target = Target(forward, zero_data(parameters + 1))
    return Case(target, np.full(parameters, 5 / 3), np.full(parameters, 26 - 25 / 9), unit)


CASES = {
    "linear": linear_gaussian(),
    "failing": failing_runs(),
    "twisted": twisted_gaussian(),
    "two modes": two_modes(),
}


def draw(sampler, case, steps, seed=0):
    """Exactly `steps` steps of each chain after warm-up."""

    return sample(sampler, case.workers(seed), Stopping(budget=0, stretch=steps, most_draws=40_000))


def assert_known_answer(samples, case):
    """Every mean and variance is within Monte Carlo error, and that error is small."""
    scores = (samples.position * case.unit - case.mean) / np.sqrt(case.variance)
    moments = np.concatenate([scores, scores**2 - 1], axis=2)
    # Chains that have yet to reach a heavy tail understate their own error.
    spread = np.concatenate(
        np.broadcast_arrays(np.ones(case.mean.size), np.sqrt(case.kurtosis - 1))
    )
    error = mcse_mean(moments) * np.maximum(spread / moments.std(axis=(0, 1)), 1)
    misses = np.abs(moments.mean(axis=(0, 1))) / error
    assert misses.max() < STANDARD_ERRORS, f"moments are off by {misses.round(1)} standard errors"
    largest = error[: case.mean.size].max()
    assert largest < case.largest_error, f"the chains mix too slowly to tell: error {largest:.2f}"
