"""The ensemble smoother with multiple data assimilation (ES-MDA), in standard normal scores."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from stratcal.arrays import Floats
from stratcal.methods.calibration.equivalent_errors import depends_on_the_fit, equivalent_covariance
from stratcal.methods.calibration.model_error import model_error
from stratcal.problem.likelihood import Likelihood

MOST_DOUBLINGS = 5  # of the data's weight over the steps, so that the first steps are gentle
FOLDS = 5
MOST_VARIANCE = 1e9  # in errors squared; beyond it, what the Gram matrix blurs could still count


def inflations(steps: int) -> Floats:
    """Factors of the errors' variance. Their reciprocals sum to 1."""
    weights = 2.0 ** (np.arange(steps) * min(1, MOST_DOUBLINGS / max(steps - 1, 1)))
    return weights.sum() / weights


def error_root(likelihood: Likelihood, prior_data: Floats) -> Floats:
    """The Cholesky factor of the errors' covariance, or just its diagonal if that is all of it."""
    if not likelihood.noises:
        return np.sqrt(likelihood.errors**2 + likelihood.slack**2 / 3)
    mean: Floats = likelihood.observed
    prior: Floats = np.zeros((1, 1))
    if depends_on_the_fit(likelihood):
        mean, prior = model_error(prior_data, likelihood.spread(likelihood.observed))
    return np.linalg.cholesky(equivalent_covariance(likelihood, mean, prior))


def update(
    normal: Floats,
    gaps: Floats,
    root: Floats,
    inflation: float,
    localise: bool,
    rng: np.random.Generator,
) -> Floats:
    """The members after one step. `gaps` are their modelled data minus the observed."""
    residuals = gaps / root if root.ndim == 1 else solve_triangular(root, gaps.T, lower=True).T
    innovations = inflation**0.5 * rng.standard_normal(residuals.shape) - residuals
    if not localise:
        return normal + _moves(normal, residuals, innovations, inflation, taper=False)
    # A member that helps to make its own gain is drawn to the mean, and the ensemble collapses.
    moved, members = normal.copy(), np.arange(len(normal))
    for own in np.array_split(members, FOLDS):
        rest = np.delete(members, own)
        moved[own] += _moves(normal[rest], residuals[rest], innovations[own], inflation, taper=True)
    return moved


def _moves(
    normal: Floats, residuals: Floats, innovations: Floats, inflation: float, taper: bool
) -> Floats:
    members = len(normal)
    parameters, data = ((x - x.mean(axis=0)) / np.sqrt(members - 1) for x in (normal, residuals))
    if not taper and np.vdot(data, data) < MOST_VARIANCE:
        return innovations @ _plain_gain(parameters, data, inflation)
    scores, singular, directions = _principal(data)
    covariances = scores.T @ parameters
    if taper:
        # Parameters such as a river's supply have no place, so what is damped is not the distant
        # but the doubtful: correlations that so few members could show by chance.
        squares = covariances**2 / np.maximum(np.sum(parameters**2, axis=0), 1e-300)
        covariances *= squares / (squares + (1 + squares) / members)
    return innovations @ (directions.T * (singular / (singular**2 + inflation)) @ covariances)


def _plain_gain(parameters: Floats, data: Floats, inflation: float) -> Floats:
    """Solved among the members or among the data, whichever are fewer."""

    def solved(gram: Floats, right: Floats) -> Floats:
        return cho_solve(cho_factor(gram + inflation * np.eye(len(gram))), right)

    if len(data) > data.shape[1]:
        return solved(data.T @ data, data.T @ parameters)
    return data.T @ solved(data @ data.T, parameters)


def _principal(data: Floats) -> tuple[Floats, Floats, Floats]:
    """The SVD, by the smaller Gram matrix. That is quicker, but blurs the faint directions."""
    if len(data) > data.shape[1]:
        directions, singular, scores = _principal(data.T)
        return scores.T, singular, directions.T
    variances, scores = np.linalg.eigh(data @ data.T)
    if variances[-1] > MOST_VARIANCE:
        return np.linalg.svd(data, full_matrices=False)
    felt = variances > 1e-13 * variances[-1]
    singular, scores = np.sqrt(variances[felt]), scores[:, felt]
    return scores, singular, scores.T @ data / singular[:, None]
