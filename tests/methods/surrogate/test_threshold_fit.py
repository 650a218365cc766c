import chaospy
import numpy as np
import pytest

from stratcal.errors import InputError
from stratcal.methods.surrogate.designs import sobol_design, sparse_grid
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw


def fit(model, germs, bounded, max_degree, thresholds=()):
    control = draw(100, bounded, np.random.default_rng(5))
    return fit_thresholded(
        germs, model(germs), bounded, max_degree, thresholds, control, model(control)
    )


def smooth(germs):
    return np.exp(germs @ 0.4 ** np.arange(1, germs.shape[1] + 1))[:, None]


def test_the_full_fit_and_its_indices_are_chaospys():
    bounded = np.array([True, False, True])
    prior = chaospy.J(chaospy.Uniform(-1, 1), chaospy.Normal(), chaospy.Uniform(-1, 1))
    germs = sobol_design(100, bounded, np.random.default_rng(0))
    terms = chaospy.generate_expansion(3, prior)
    peer = chaospy.fit_regression(terms, germs.T, smooth(germs)[:, 0])
    expansion, _ = fit(smooth, germs, bounded, 3)
    first, total = expansion.sobol_indices()
    np.testing.assert_allclose(expansion(germs / 2)[:, 0], peer(*germs.T / 2), atol=1e-10)
    np.testing.assert_allclose(first[:, 0], chaospy.Sens_m(peer, prior), atol=1e-9)
    np.testing.assert_allclose(total[:, 0], chaospy.Sens_t(peer, prior), atol=1e-9)


def test_only_terms_that_the_grid_identifies_are_fitted():
    bounded = np.ones(5, bool)
    _, trials = fit(smooth, sparse_grid(3, bounded), bounded, 4)
    assert trials.terms[:, 0].tolist() == [6, 21, 56, 126 - 5]  # five have four inputs each
    assert np.all(np.diff(trials.rmse[:, 0]) < 0)


def test_of_aliased_terms_the_lower_degree_is_kept():
    bounded = np.ones(2, bool)
    expansion, trials = fit(smooth, sparse_grid(1, bounded), bounded, 4)
    assert trials.terms[:, 0].tolist() == [3, 5, 5, 5]
    assert expansion.degrees.max() == 2


def test_a_threshold_removes_noise_and_the_kept_terms_are_refitted():
    rng, bounded = np.random.default_rng(0), np.ones(4, bool)

    def model(germs):
        signal = germs[:, 0] + germs[:, 1] * germs[:, 2]
        return np.column_stack([signal + rng.normal(0, 0.05, len(germs)), np.full(len(germs), 0.1)])

    germs, control = draw(120, bounded, rng), draw(200, bounded, rng)
    outputs = model(germs)
    expansion, trials = fit_thresholded(
        germs, outputs, bounded, 4, [1e-6, 1e-2], control, model(control)
    )
    assert trials.threshold[trials.rmse[:, 0].argmin()] == 1e-2
    design = np.column_stack([np.ones(120), germs[:, 0], germs[:, 1] * germs[:, 2]])
    np.testing.assert_allclose(expansion(germs), design @ np.linalg.lstsq(design, outputs)[0])
    assert np.all(trials.terms[:, 1] == 1)


@pytest.mark.parametrize("inputs", [25, 94])
def test_a_fit_too_large_for_memory_is_refused_with_the_remedy(inputs):
    bounded = np.ones(inputs, bool)
    with pytest.raises(InputError, match="lower the degree"):
        fit(smooth, draw(50, bounded, np.random.default_rng(0)), bounded, 4)
