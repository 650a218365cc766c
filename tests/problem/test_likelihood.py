import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad, trapezoid
from scipy.spatial.distance import cdist

from stratcal.problem.likelihood import Likelihood
from stratcal.problem.noise import Noise

RNG = np.random.default_rng(0)
DATA, ERRORS, OBSERVED = np.arange(5), RNG.uniform(1, 3, 5), RNG.normal(10, 3, 5)
OUTPUTS, PLACES = RNG.normal(10, 4, (7, 5)), RNG.random((5, 2))
CORRELATION = 0.99 * np.exp(-cdist(PLACES, PLACES)) + 0.01 * np.eye(5)


def with_noise(**kind):
    return Likelihood(DATA, OBSERVED, ERRORS, (Noise(DATA, **kind),))


def over_all_sizes(density):
    def mixed(modelled):
        def at(log_size):
            return density(OBSERVED, modelled, ERRORS * np.exp(log_size)).prod() / np.log(40)

        return np.log(quad(at, np.log(0.25), np.log(10), epsabs=0)[0])

    return [mixed(modelled) for modelled in OUTPUTS]


def student(observed, modelled, errors):
    return stats.t.pdf(observed, 4, modelled, errors)


@pytest.mark.parametrize(
    ("kind", "expected", "tolerance"),
    [
        ({"weight": 4}, stats.norm.logpdf(OUTPUTS, OBSERVED, ERRORS / 2).sum(axis=1), 1e-9),
        (
            {"places": PLACES},
            stats.multivariate_normal(OBSERVED, CORRELATION * np.outer(ERRORS, ERRORS)).logpdf(
                OUTPUTS
            ),
            1e-9,
        ),
        ({"tails": 4}, np.log(student(OBSERVED, OUTPUTS, ERRORS)).sum(axis=1), 1e-9),
        ({"unknown_size": True}, over_all_sizes(stats.norm.pdf), 0.015),
        ({"unknown_size": True, "tails": 4}, over_all_sizes(student), 0.015),
    ],
)
def test_the_log_likelihood_is_scipys(kind, expected, tolerance):
    likelihood = with_noise(**kind)
    np.testing.assert_allclose(likelihood(OUTPUTS) + likelihood.constant, expected, atol=tolerance)


@pytest.mark.parametrize(
    ("noises", "half_widths"),
    [
        ((Noise(DATA[:1], relative=0.3),), None),
        ((Noise(DATA[:1], relative=0.1, tails=8, weight=2),), None),
        ((), np.array([6.0])),
    ],
)
def test_simulated_data_follow_the_likelihood(noises, half_widths):
    def given(observed):
        return Likelihood(DATA[:1], np.array([observed]), np.array([0.5]), noises, half_widths)

    true, grid = np.array([20.0]), np.linspace(0, 90, 1801)
    density = np.exp([given(value)(true) + given(value).constant for value in grid])
    assert trapezoid(density, grid) == pytest.approx(1, abs=1e-3)
    made = given(np.nan).simulate(np.tile(true, (20_000, 1)), np.random.default_rng(1))
    shares = np.interp(
        np.quantile(made, [0.1, 0.3, 0.5, 0.7, 0.9]), grid, np.cumsum(density) * 0.05
    )
    np.testing.assert_allclose(shares, [0.1, 0.3, 0.5, 0.7, 0.9], atol=0.03)


def test_simulated_errors_have_their_correlation():
    made = with_noise(places=PLACES).simulate(np.zeros((20_000, 5)), np.random.default_rng(1))
    np.testing.assert_allclose(np.cov((made / ERRORS).T), CORRELATION, atol=0.04)


def test_an_unknown_size_is_learnt_from_the_known_data():
    data, rng = np.arange(200), np.random.default_rng(1)
    observed = np.r_[rng.normal(0, 3, 100), np.full(100, 1e6)]
    likelihood = Likelihood(data, observed, np.ones(200), (Noise(data, unknown_size=True),))
    made = likelihood.simulate(np.zeros((100, 200)), rng, known=data < 100)
    assert made.std() == pytest.approx(observed[:100].std(), rel=0.05)


def test_anything_in_a_range_fits_alike():
    water = Likelihood(DATA[:1], np.array([50.0]), np.array([10.0]), (), np.array([50.0]))
    assert water(np.c_[[0, 37, 100, 120, -10]]).tolist() == [0, 0, 0, -2, -0.5]


def test_leaving_data_out_gives_the_marginal_of_the_rest():
    kept = np.array([True, False, True, True, False])
    rest = with_noise(places=PLACES).select(kept)
    covariance = (CORRELATION * np.outer(ERRORS, ERRORS))[np.ix_(kept, kept)]
    expected = stats.multivariate_normal(OBSERVED[kept], covariance).logpdf(OUTPUTS[:, kept])
    np.testing.assert_allclose(rest(OUTPUTS) + rest.constant, expected)


def test_a_failed_run_has_no_likelihood_whatever_the_errors():
    likelihood = with_noise(places=PLACES, tails=4, unknown_size=True, relative=0.1)
    assert likelihood(np.full((1, 5), np.nan)) == -np.inf
