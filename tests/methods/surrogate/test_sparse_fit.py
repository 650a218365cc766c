import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.surrogate.designs import sobol_design
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.problem.germs import draw


def fit(model, bounded, runs, max_degree):
    germs = sobol_design(runs, bounded, np.random.default_rng(0))
    return fit_sparse(germs, model(germs).reshape(runs, -1), bounded, max_degree)


def test_ishigami_has_its_known_variance_and_indices():
    def ishigami(germs):
        x = np.pi * germs.T
        return np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2

    expansion, _ = fit(ishigami, np.ones(3, bool), 500, 14)
    first, total = expansion.sobol_indices()
    assert np.sum(expansion.coefficients[1:] ** 2) == pytest.approx(13.8445879, rel=1e-4)
    np.testing.assert_allclose(first[:, 0], [0.3139052, 0.4424111, 0], atol=1e-4)
    np.testing.assert_allclose(total[:, 0], [0.5575889, 0.4424111, 0.2436837], atol=1e-4)


def test_sobol_g_has_its_known_indices():
    a = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])
    expansion, _ = fit(
        lambda germs: np.prod((2 * np.abs(germs) + a) / (1 + a), axis=1), np.ones(8, bool), 1024, 8
    )
    known = [0.716192, 0.179048, 0.023676, 0.007162, *[7.16e-5] * 4]
    np.testing.assert_allclose(expansion.sobol_indices()[0][:, 0], known, rtol=0.03, atol=5e-4)


@pytest.mark.parametrize("inputs", [3, 20, 100])
def test_sparse_polynomials_in_mixed_units_are_recovered(inputs):
    def model(germs):
        x, y, z = germs.T[[0, 1, -1]]
        return np.column_stack([1e3 * (x + z + x * z**2), 1e-3 * (y + x * y), 0.1 + 0 * x])

    bounded = np.arange(inputs) % 2 == 0
    expansion, _ = fit(model, bounded, 400, 4)
    fresh = draw(100, bounded, np.random.default_rng(1))
    assert np.all(np.abs(expansion(fresh) - model(fresh)) <= [1, 1e-6, 0])
    assert not expansion.sobol_indices()[1][:, 2].any()


def test_noise_is_not_fitted_and_cross_validation_reports_it():
    rng, bounded = np.random.default_rng(1), np.ones(20, bool)
    expansion, trials = fit(lambda x: x[:, :4] + rng.normal(0, 0.5, (600, 4)), bounded, 600, 4)
    fresh = draw(500, bounded, rng)
    assert np.std(expansion(fresh) - fresh[:, :4]) < 0.08
    np.testing.assert_allclose(trials.rmse.min(axis=0), 0.5, rtol=0.1)


def test_one_input_and_a_handful_of_runs_suffice_for_a_line():
    expansion, _ = fit(lambda x: 2 + 3 * x, np.ones(1, bool), 6, 4)
    np.testing.assert_allclose(expansion(np.array([[-1.0], [0.5]])), [[-1], [3.5]], atol=1e-2)


def test_the_same_runs_give_the_same_bits():
    one, two = (fit(np.sin, np.zeros(15, bool), 200, 4)[0] for _ in range(2))
    np.testing.assert_array_equal(one.coefficients, two.coefficients)


def test_too_few_runs_are_refused():
    with pytest.raises(InputError, match="at least"):
        fit(np.sin, np.ones(2, bool), 3, 2)


def test_screened_germs_take_their_noise_out_of_the_fit_but_not_out_of_its_error():
    rng, bounded = np.random.default_rng(0), np.ones(5, bool)
    germs, screened = draw(300, bounded, rng), rng.normal(size=(300, 4))
    signal = germs[:, :1] * germs[:, 1:2]
    outputs = signal + screened.sum(axis=1, keepdims=True)
    expansion, trials = fit_sparse(germs, outputs, bounded, 3, screened)
    np.testing.assert_allclose(expansion(germs), signal, atol=0.01)
    assert trials.rmse.min() == pytest.approx(2, rel=0.1)


def test_outputs_move_only_in_the_combinations_that_the_model_moves_them_in():
    rng, bounded = np.random.default_rng(0), np.zeros(10, bool)
    hidden, mixing = rng.normal(0, 0.3, (10, 3)), rng.normal(size=(3, 12))
    expansion, _ = fit(lambda germs: np.tanh(germs @ hidden + 0.5) @ mixing, bounded, 300, 3)
    spreads = np.linalg.svd(expansion.coefficients[1:], compute_uv=False)
    assert spreads[2] > 0.5
    assert spreads[3] < 1e-4
