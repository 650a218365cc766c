import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.calibration.model_error import model_error


def correlated_errors(runs, data):
    """Five strong modes over weak independent errors, in two units, with the true covariance."""
    rng = np.random.default_rng(0)
    units = np.where(np.arange(data) % 2, 25.0, 0.05)
    root = units[:, None] * np.hstack([3 * rng.normal(size=(data, 5)), 0.7 * np.eye(data)])
    return units + rng.normal(size=(runs, data + 5)) @ root.T, units, root @ root.T


def score(covariance, residuals):
    """Mean squared Mahalanobis distance per datum, and the deviance per datum."""
    distance = np.mean(residuals.T * np.linalg.solve(covariance, residuals.T))
    return distance, distance + np.linalg.slogdet(covariance)[1] / len(covariance)


@pytest.mark.parametrize("runs", [60, 300])
def test_fresh_errors_are_about_as_likely_as_under_the_true_covariance(runs):
    residuals, errors, truth = correlated_errors(runs + 1000, 150)
    mean, covariance = model_error(residuals[:runs], errors)
    noise = np.diag((0.1 * errors) ** 2)
    fresh = residuals[runs:] + 0.1 * errors * np.random.default_rng(1).normal(size=(1000, 150))
    distance, deviance = score(covariance + noise, fresh - mean)
    assert distance == pytest.approx(1, abs=0.1)
    assert deviance < score(truth + noise, fresh - errors)[1] + 0.35
    assert deviance < score(np.diag(covariance.diagonal()) + noise, fresh - mean)[1] - 3
    assert score(np.cov(residuals[:runs].T) + noise, fresh - mean)[0] > 1.8


def test_a_constant_residual_is_a_bias_with_no_variance():
    residuals, errors, _ = correlated_errors(50, 6)
    residuals[:, 2] = 0.3
    mean, covariance = model_error(residuals, errors)
    assert mean[2] == pytest.approx(0.3)
    assert np.flatnonzero(~covariance.any(axis=0)).tolist() == [2]
    assert not model_error(np.ones((5, 6)), errors)[1].any()


def test_too_few_runs_are_refused():
    with pytest.raises(InputError, match="at least"):
        model_error(np.ones((1, 4)), np.ones(4))
