import numpy as np
from numpy.testing import assert_allclose
from SALib.analyze import morris

from stratcal.methods.screening import elementary_effects, trajectories

SLOPES = np.array([[2.0, 0, -1], [-3, 0, 0], [0.5, 0, 4]])


def design(count, bounded=(True, True, True)):
    return trajectories(count, count, 4, np.array(bounded), np.random.default_rng(2))


def ishigami(unit):
    x, y, z = np.moveaxis(np.pi * (2 * unit - 1), -1, 0)
    return (np.sin(x) * (1 + 0.1 * z**4) + 7 * np.sin(y) ** 2)[..., None]


def test_ishigami_has_the_known_mu_star():
    count = 40_000
    paths = design(count)
    effects = elementary_effects(paths, ishigami(paths))
    spread_of_magnitudes = np.sqrt(np.abs(effects.sigma**2 + effects.mu**2 - effects.mu_star**2))
    error = np.abs(effects.mu_star - [[7.704054], [7.875], [6.248796]])
    assert (error < 4 * spread_of_magnitudes / count**0.5 + 1e-6).all()


def test_a_linear_model_gives_its_slopes_whatever_the_step():
    paths = design(6, bounded=(True, False, True))
    effects = elementary_effects(paths, 7 + paths @ SLOPES)
    assert_allclose(effects, [SLOPES, 0 * SLOPES, np.abs(SLOPES)], atol=1e-12)


def test_effects_agree_with_salib_on_the_same_trajectories():
    paths = design(12)
    outputs = ishigami(paths)
    problem = {"num_vars": 3, "names": list("xyz"), "bounds": [[0, 1]] * 3}
    salibs = morris.analyze(problem, paths.reshape(-1, 3), outputs.ravel(), seed=1)
    # Equation 6 divides by the number of trajectories, and SALib by one less.
    expected = [salibs["mu"], salibs["sigma"] * (11 / 12) ** 0.5, salibs["mu_star"]]
    assert_allclose(np.squeeze(elementary_effects(paths, outputs)), expected, atol=1e-12)


def test_a_failed_run_loses_only_its_own_steps():
    paths = design(3)
    outputs = paths @ SLOPES
    outputs[0, 1] = np.nan
    assert_allclose(elementary_effects(paths, outputs).mu, SLOPES, atol=1e-12)
    assert np.isnan(elementary_effects(paths[:1], outputs[:1]).mu).any(axis=1).sum() == 2
