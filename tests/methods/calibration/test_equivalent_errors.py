from dataclasses import replace

import numpy as np
import pytest

from stratcal.methods.calibration import equivalent_errors as equivalent_errors_module
from stratcal.methods.calibration.equivalent_errors import equivalent_covariance
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.noise import Noise

DATA = np.arange(200)
LINE = np.column_stack([np.ones(200), DATA / 200])
TRUE = LINE @ [100, 50]


def equivalent_errors(noise, observed):
    likelihood = Likelihood(DATA, observed, np.ones(200), (noise,))
    return np.sqrt(equivalent_covariance(likelihood, 0 * TRUE, 1e4 * LINE @ LINE.T).diagonal())


def test_an_unknown_size_is_that_of_the_misfit_that_no_model_removes():
    noise = np.random.default_rng(0).normal(0, 4, 200)
    found = equivalent_errors(Noise(DATA, unknown_size=True), TRUE + noise)
    np.testing.assert_allclose(found, noise.std(), rtol=0.03)


def test_heavy_tails_set_an_outlier_aside():
    observed = np.random.default_rng(0).normal(TRUE) + 60 * (DATA == 7)
    found = equivalent_errors(Noise(DATA, tails=4), observed)
    assert found[7] == pytest.approx(60 / np.sqrt(3), rel=0.05)
    assert np.delete(found, 7).max() < 2.5


def test_a_relative_error_goes_by_the_true_value_and_not_the_noisy_one():
    observed = TRUE * np.random.default_rng(0).normal(1, 0.2, 200)
    found = equivalent_errors(Noise(DATA, relative=0.2), observed)
    np.testing.assert_allclose(found, 0.2 * TRUE, rtol=0.06)


@pytest.mark.parametrize("kind", [{"unknown_size": True}, {"tails": 4}])
def test_bands_hold_where_the_data_say_little_of_their_errors(kind, monkeypatch):
    monkeypatch.setattr(equivalent_errors_module, "MOST_DRAWS", 60)
    rng, data, held = np.random.default_rng(0), DATA[:6], []
    slopes = 10 * rng.standard_normal((6, 6))
    prior = slopes @ slopes.T
    for _ in range(100):
        true, unseen = slopes @ rng.standard_normal(6), np.full(6, np.nan)
        likelihood = Likelihood(data, unseen, np.ones(6), (Noise(data, **kind),))
        likelihood = replace(likelihood, observed=likelihood.simulate(true, rng))
        gain = prior @ np.linalg.inv(prior + equivalent_covariance(likelihood, 0 * true, prior))
        spread = np.sqrt((prior - gain @ prior).diagonal())
        held.append(abs(gain @ likelihood.observed - true) < 1.645 * spread)
    assert np.mean(held) == pytest.approx(0.9, abs=0.045)
