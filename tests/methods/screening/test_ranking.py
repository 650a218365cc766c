import numpy as np
import pytest
from numpy.testing import assert_allclose

from stratcal.methods.screening import (
    elementary_effects,
    influence,
    keep,
    principal_contribution,
    trajectories,
)


def test_the_contribution_is_that_of_the_principal_components():
    mu = np.random.default_rng(3).normal(size=(5, 9))
    jacobian = mu.T / np.abs(mu.T).max(axis=1, keepdims=True)
    jacobian -= jacobian.mean(axis=0)
    eigenvalues, loadings = np.linalg.eigh(jacobian.T @ jacobian)
    assert_allclose(principal_contribution(mu), loadings**2 @ eigenvalues / eigenvalues.sum())


def test_influence_measures_each_output_against_its_error():
    assert_allclose(influence(np.array([[300.0, 0], [0, 0.4]]), np.array([100, 0.1])), [0.36, 0.64])


def test_influence_sees_an_input_that_centring_hides():
    mu = np.array([[10.0, 10, 10], [1, -1, 0]])
    assert_allclose(principal_contribution(mu), [0, 1])
    assert influence(np.abs(mu), np.ones(3))[0] > 0.99


def test_influence_sees_an_input_whose_signed_effects_cancel():
    paths = trajectories(400, 400, 4, np.ones(2, bool), np.random.default_rng(3))
    outputs = 20 * (paths[..., :1] - 0.5) ** 2 + paths[..., 1:] * [2, -2]
    effects = elementary_effects(paths, outputs)
    assert principal_contribution(effects.mu).argmax() == 1
    assert influence(effects.mu_star, np.ones(2)).argmax() == 0


def test_a_constant_output_changes_no_share():
    mu = np.array([[1.0, 2, 0], [3, 1, 0], [2, 2, 0]])
    assert_allclose(principal_contribution(mu), principal_contribution(mu[:, :2]), equal_nan=False)
    assert_allclose(influence(mu, np.array([1, 1, 0])), np.array([5, 10, 8]) / 23)


def test_an_output_without_a_scale_is_measured_against_its_largest_effect():
    assert_allclose(influence(np.array([[50.0, 0], [0, 1]]), np.array([0, 1])), [0.5, 0.5])


@pytest.mark.parametrize("outputs", [0, 3])
def test_shares_are_equal_when_nothing_has_an_effect(outputs):
    assert_allclose(principal_contribution(np.zeros((4, outputs))), 0.25)
    assert_allclose(influence(np.zeros((4, outputs)), np.zeros(outputs)), 0.25)


def test_an_input_is_kept_for_the_predictions_alone():
    data, predictions = np.array([0.1, 0.6, 0.3, 0]), np.array([0.1, 0.1, 0.1, 0.7])
    assert keep(data, predictions, 3).tolist() == [3, 1, 2]


def test_the_data_decide_when_the_predictions_prefer_nothing():
    assert keep(np.array([0.1, 0.7, 0.2]), np.full(3, 1 / 3), 5).tolist() == [1, 2, 0]
