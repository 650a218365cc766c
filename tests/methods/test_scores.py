import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from stratcal.methods import scores
from stratcal.methods.interpolation import kriging, thin_plate_spline

RNG = np.random.default_rng(0)
MEMBERS, TRUTHS = RNG.standard_normal((19, 40_000)), RNG.standard_normal(40_000)


def test_the_bands_of_even_a_small_ensemble_hold_nine_in_ten():
    low, _, high = scores.bands(MEMBERS)
    assert np.mean((low <= TRUTHS) & (high >= TRUTHS)) == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize("truth", [0.0, 1.5])
def test_crps_is_on_average_that_of_the_normal_distribution(truth):
    exact = truth * (2 * stats.norm.cdf(truth) - 1) + 2 * stats.norm.pdf(truth) - np.pi**-0.5
    assert scores.crps(MEMBERS, truth).mean() == pytest.approx(exact, abs=0.004)


def test_ranks_are_uniform_despite_ties_and_not_if_the_ensemble_is_narrow():
    tied = scores.rank(np.maximum(MEMBERS, 0), np.maximum(TRUTHS, 0), np.random.default_rng(1))
    narrow = scores.rank(0.9 * MEMBERS, TRUTHS, np.random.default_rng(1))
    assert stats.kstest(narrow, "uniform").pvalue < 0.001 < stats.kstest(tied, "uniform").pvalue


def test_the_interval_score_charges_width_and_misses():
    assert scores.interval_score(1, 3, np.array([2, 0.5, 4])).tolist() == [2, 12, 22]


def test_krigings_bands_hold_on_fields_of_its_own_kind():
    rng, held, errors = np.random.default_rng(2), [], []
    for _ in range(80):
        places = rng.random((25, 2))
        values = 5 + np.linalg.cholesky(np.exp(-cdist(places, places))) @ rng.standard_normal(25)
        low, middle, high = kriging(places[1:], values[1:], places[0])
        held.append(low <= values[0] <= high)
        errors.append([middle - values[0], values[1:].mean() - values[0]])
    assert np.mean(held) == pytest.approx(0.9, abs=0.08)
    assert np.divide(*np.std(errors, axis=0)) < 0.75


def test_the_spline_reproduces_a_plane_and_gives_up_on_a_line():
    places, at = np.random.default_rng(0).random((8, 2)), np.array([2.0, 3.0])
    assert thin_plate_spline(places, places @ [1, 2], at) == pytest.approx(8)
    assert np.isnan(thin_plate_spline(places * [1, 0], places[:, 0], at))
