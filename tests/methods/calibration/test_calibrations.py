import pickle

import numpy as np
import pytest

from stratcal.methods.calibration import smoother, surrogate_posterior
from stratcal.methods.calibration.paper_swarms import PaperSwarms
from stratcal.methods.calibration.posterior_swarms import posterior_swarms
from stratcal.methods.calibration.surrogate_chains import surrogate_chains
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior
from stratcal.methods.mcmc.stopping import Stopping
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.methods.surrogate.terms import total_degree_terms
from stratcal.problem.germs import from_normal


class PosteriorSwarms:
    """With the same face as the paper's swarms."""

    def __init__(self, *problem):
        self.posterior = SurrogatePosterior.of(*problem)

    def calibrate(self, *search):
        found = posterior_swarms(self.posterior, *search)
        return found | {"germs": from_normal(found["normal"], self.posterior.response.bounded)}


def linear_problem(inputs, strongest):
    """The expansion, data and correlated covariance; the exact posterior's mean and precision."""
    rng, data = np.random.default_rng(inputs), 80
    root = np.linalg.cholesky(np.eye(data) + 4 * 0.9 ** np.abs(np.subtract(*np.indices((80, 80)))))
    left, _, right = np.linalg.svd(rng.normal(size=(data, inputs)), full_matrices=False)
    whitened = left * np.geomspace(strongest, 0.1, inputs) @ right
    anomaly = whitened @ rng.normal(size=inputs) + rng.normal(size=data)
    coefficients = np.vstack([np.full(data, 100.0), (root @ whitened).T])
    expansion = Expansion(np.zeros(inputs, bool), total_degree_terms(inputs, 1), coefficients)
    precision = np.eye(inputs) + whitened.T @ whitened
    mean = np.linalg.solve(precision, whitened.T @ anomaly)
    return (expansion, 100 + root @ anomaly, root @ root.T), mean, precision


def quadratic(inputs, data):
    rng, degrees = np.random.default_rng(0), total_degree_terms(inputs, 2)
    coefficients = rng.normal(size=(len(degrees), data)) * 0.3 ** degrees.sum(axis=1)[:, None]
    return Expansion(np.ones(inputs, bool), degrees, coefficients)


@pytest.mark.parametrize(("inputs", "strongest"), [(1, 3), (20, 10), (45, 1000)])
def test_the_ensemble_of_a_linear_gaussian_problem_is_its_posterior(inputs, strongest):
    problem, mean, precision = linear_problem(inputs, strongest)
    draws = 800
    result = PosteriorSwarms(*problem).calibrate(draws, 30, 300, np.random.default_rng(0))
    scores = (result["germs"] - mean) @ np.linalg.cholesky(precision)
    assert np.abs(scores.mean(axis=0)).max() < 4 / np.sqrt(draws)
    assert np.mean(scores**2) == pytest.approx(1, abs=4 * np.sqrt(2 / scores.size))
    # The Marchenko-Pastur edges bound the spread of independent draws in every direction.
    spreads = np.linalg.svd(scores, compute_uv=False) / np.sqrt(draws)
    assert np.abs(spreads - 1).max() < (np.sqrt(inputs) + 2) / np.sqrt(draws)
    assert result["iterations"].max() < 300
    assert result["misfit"].mean() == pytest.approx(1, abs=0.4)


def test_dropped_terms_widen_the_bands_instead_of_biasing_them(monkeypatch):
    monkeypatch.setattr(surrogate_posterior, "MAX_TERMS", 1)
    expansion = Expansion(np.zeros(2, bool), total_degree_terms(2, 1), np.array([[0.0], [3], [2]]))
    swarms = PosteriorSwarms(expansion, np.array([7.0]), np.eye(1))
    first = swarms.calibrate(1000, 10, 50, np.random.default_rng(0))["germs"][:, 0]
    assert first.mean() == pytest.approx(3 * 7 / 14, abs=0.06)
    assert first.var() == pytest.approx(1 - 9 / 14, rel=0.15)


@pytest.fixture(params=["posterior", "paper"])
def calibration(request):
    def build(expansion, observed, error):
        errors = np.full(observed.size, error)
        if request.param == "paper":
            return PaperSwarms.of(expansion, observed, errors, np.arange(observed.size) % 2)
        return PosteriorSwarms(expansion, observed, np.diag(errors**2))

    return build


def test_precise_data_recover_bounded_parameters_of_a_curved_model(calibration):
    expansion, truth = quadratic(6, 40), np.array([[0.9, -0.5, 0.0, 0.3, -0.8, 0.6]])
    swarms = calibration(expansion, expansion(truth)[0], 0.02)
    germs = swarms.calibrate(20, 30, 300, np.random.default_rng(0))["germs"]
    assert np.abs(germs - truth).max() < 0.05
    assert germs.std(axis=0).min() > 0.002


def test_a_pickled_copy_gives_the_same_bits(calibration):
    swarms = calibration(quadratic(3, 10), np.linspace(-1, 1, 10), 0.1)
    one = swarms.calibrate(3, 10, 20, np.random.default_rng(0))
    two = pickle.loads(pickle.dumps(swarms)).calibrate(3, 10, 20, np.random.default_rng(0))
    np.testing.assert_equal(one, two)


def test_constant_data_leave_the_parameters_spread_within_their_bounds(calibration):
    constant = Expansion(np.ones(2, bool), np.zeros((1, 2), int), np.ones((1, 4)))
    result = calibration(constant, np.ones(4), 0.1).calibrate(200, 5, 5, np.random.default_rng(0))
    assert np.isfinite(result["misfit"]).all()
    assert np.abs(result["germs"]).max() <= 1
    np.testing.assert_allclose(result["germs"].std(axis=0), 3**-0.5, rtol=0.15)


def test_the_papers_misfit_is_equation_15():
    expansion, observed = quadratic(3, 10), np.linspace(-1, 2, 10) ** 3
    quantity = np.arange(10) // 6
    swarms = PaperSwarms.of(expansion, observed, np.full(10, 1e-9), quantity)
    result = swarms.calibrate(3, 10, 5, np.random.default_rng(0))
    squares = (expansion(result["germs"]) - observed) ** 2
    expected = sum(
        squares[:, quantity == k].mean(axis=1) / np.ptp(observed[quantity == k]) ** 2
        for k in (0, 1)
    )
    np.testing.assert_allclose(result["misfit"], expected, rtol=1e-5)


def test_the_papers_swarms_stop_at_the_noise_level():
    expansion = quadratic(3, 40)
    observed = expansion(np.zeros((1, 3)))[0]
    swarms = PaperSwarms.of(expansion, observed, np.full(40, 0.05), np.zeros(40, int))
    result = swarms.calibrate(30, 20, 100, np.random.default_rng(0))
    stopped = result["iterations"] < 100
    assert 0 < stopped.sum() < 30
    np.testing.assert_array_equal(stopped, result["misfit"] <= (0.05 / np.ptp(observed)) ** 2)


def test_slopes_and_the_gradient_are_those_of_differences():
    rng, degrees = np.random.default_rng(0), total_degree_terms(6, 5)
    coefficients = rng.normal(size=(len(degrees), 7)) * 0.3 ** degrees.sum(axis=1)[:, None]
    expansion = Expansion(np.arange(6) % 2 == 0, degrees, coefficients)
    posterior, normal = SurrogatePosterior.of(expansion, np.ones(7), np.eye(7)), rng.normal(size=6)
    up, down = (posterior.respond(normal + step * np.eye(6)) for step in (0.003, -0.003))
    slopes, gaps = (up - down) / 0.006, posterior.respond(normal) - posterior.target
    np.testing.assert_allclose(posterior.slopes(normal[None])[0], slopes, atol=1e-3)
    gradient = posterior.gradient(normal[None])[0]
    np.testing.assert_allclose(gradient, slopes @ gaps + normal, atol=3e-3)


def test_chains_sample_a_curved_posterior_as_quadrature_gives_it():
    degrees = np.array([[0, 0], [1, 0], [0, 2], [0, 1]])
    expansion = Expansion(np.array([True, False]), degrees, np.array([[0.0], [3], [1.5], [1]]))
    posterior = SurrogatePosterior.of(expansion, np.ones(1), np.eye(1))
    grid = np.mgrid[-5:5:200j, -5:5:200j].reshape(2, -1).T
    weights = np.exp(-0.5 * (posterior.misfit(grid) + np.sum(grid**2, axis=1)))
    starts = np.random.default_rng(0).normal(0, 0.5, (100, 2))
    found = surrogate_chains(posterior, starts, 4000, Stopping(10**6, ess=2000), seed=0)
    assert found["converged"]
    for power in (1, 2):
        expected = np.average(grid**power, axis=0, weights=weights)
        np.testing.assert_allclose(np.mean(found["normal"] ** power, axis=0), expected, atol=0.06)


def test_chains_weigh_two_far_modes_by_the_posterior_and_not_by_their_starts():
    even = Expansion(np.array([False]), np.array([[0], [2]]), np.array([[0.0], [30]]))
    posterior = SurrogatePosterior.of(even, np.zeros(1), np.eye(1))
    rng = np.random.default_rng(0)
    starts = rng.normal(rng.choice([-1, 1], (100, 1), p=[0.15, 0.85]), 0.02)
    found = surrogate_chains(posterior, starts, 4000, Stopping(10**6, ess=2000), seed=0)
    assert found["converged"]
    assert np.mean(found["normal"] > 0) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
@pytest.mark.parametrize("strongest", [1e2, 1e8])
def test_the_smoothers_update_is_the_kalman_formula(shape, strongest):
    rng = np.random.default_rng(0)
    normal, gaps = rng.normal(size=(shape[0], 4)), rng.normal(size=shape)
    gaps[:, 0] *= strongest
    moved = smoother.update(normal, gaps, np.ones(shape[1]), 1.0, False, np.random.default_rng(1))
    innovations = np.random.default_rng(1).standard_normal(shape) - gaps
    scale = gaps.std(axis=0)
    both = np.cov(np.hstack([normal, gaps / scale]), rowvar=False)
    gain = np.linalg.solve(both[4:, 4:] + np.diag(scale**-2), both[4:, :4])
    np.testing.assert_allclose(moved, normal + innovations / scale @ gain, atol=1e-6)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
@pytest.mark.parametrize("strongest", [1e2, 1e8])
def test_the_localised_update_damps_each_direction_and_leaves_out_each_fifth(shape, strongest):
    rng, members = np.random.default_rng(0), np.arange(shape[0])
    normal = rng.normal(size=(shape[0], 4))
    gaps = normal @ rng.normal(size=(4, shape[1])) + rng.normal(size=shape)
    gaps[:, 0] *= strongest
    moved = smoother.update(normal, gaps, np.ones(shape[1]), 2.0, True, np.random.default_rng(1))
    innovations = 2**0.5 * np.random.default_rng(1).standard_normal(shape) - gaps
    for own in np.array_split(members, 5):
        rest, expected = np.delete(members, own), normal[own]
        for axis in np.linalg.svd(gaps[rest] - gaps[rest].mean(axis=0)).Vh[: rest.size - 1]:
            both = np.cov(gaps[rest] @ axis, normal[rest].T)
            r2 = both[0, 1:] ** 2 / both[0, 0] / np.diag(both)[1:]
            gain = both[0, 1:] * r2 / (r2 + (1 + r2) / rest.size) / (both[0, 0] + 2)
            expected += np.outer(innovations[own] @ axis, gain)
        np.testing.assert_allclose(moved[own], expected, atol=1e-6)
