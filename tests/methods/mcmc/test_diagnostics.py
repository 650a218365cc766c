import arviz
import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.signal import lfilter

from stratcal.methods.mcmc.diagnostics import mpsrf, nested_rhat, psrf, rhat, variance_change
from stratcal.methods.mcmc.effective_size import bulk_ess, mcse_mean, tail_ess

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def chains(count=4, length=500):
    """Antithetic, independent, sticky and nearly stuck; heavy-tailed; with repeats; apart."""
    noise = np.random.default_rng(length).standard_normal((count, length))
    series = [lfilter([1], [1, -memory], noise) for memory in (-0.6, 0, 0.9, 0.999)]
    repeats = np.repeat(series[2][:, ::3], 3, axis=1)[:, :length] + noise[:, :1]
    return np.stack([*series, noise**3, repeats, noise[::-1] + np.arange(count)[:, None]], axis=2)


@pytest.mark.parametrize("shape", [(4, 500), (3, 101), (12, 17), (2, 2000)])
@pytest.mark.parametrize(
    ("ours", "theirs", "method"),
    [
        (rhat, arviz.rhat, "rank"),
        (bulk_ess, arviz.ess, "bulk"),
        (tail_ess, arviz.ess, "tail"),
        (mcse_mean, arviz.mcse, "mean"),
    ],
)
def test_diagnostics_match_arviz(ours, theirs, method, shape):
    draws = chains(*shape)
    expected = theirs(arviz.convert_to_dataset(draws), method=method)["x"]
    np.testing.assert_allclose(ours(draws), expected, rtol=1e-9)


def test_mpsrf_is_the_root_of_brooks_and_gelmans_formula_and_bounds_every_psrf():
    draws = chains(5, 200)
    within = np.mean([np.cov(chain.T) for chain in draws], axis=0)
    largest = eigh(np.cov(draws.mean(axis=1).T), within, eigvals_only=True)[-1]
    assert mpsrf(draws) == pytest.approx(np.sqrt(199 / 200 + 6 / 5 * largest))
    assert psrf(draws).max() <= mpsrf(draws)
    assert psrf(draws) == pytest.approx([mpsrf(draws[..., [i]]) for i in range(7)])


def test_nested_rhat_matches_a_case_worked_out_in_full():
    # Group means 2 and 6; chain means vary by 2 in a group, and draws by 2 in a chain.
    draws = np.array([[0.0, 2], [2, 4], [4, 6], [6, 8]])[..., None]
    assert nested_rhat(draws, 2) == pytest.approx(np.sqrt(1 + 8 / (2 + 2)))


def test_nested_rhat_passes_many_short_sound_chains_but_not_a_stray_group():
    rng = np.random.default_rng(0)
    draws = rng.standard_normal((2000, 1, 1)) + 0.3 * rng.standard_normal((2000, 10, 1))
    assert nested_rhat(draws, 4) < 1.01 < rhat(draws)
    draws[:500] += 0.5
    assert nested_rhat(draws, 4) > 1.01


def test_the_papers_test_sees_a_variance_that_is_still_changing():
    curves = np.random.default_rng(0).standard_normal((12, 3000, 5)) * np.arange(5)
    assert variance_change(curves, 2 / 3) < 0.02
    curves[:, 2000:] *= 2
    assert variance_change(curves, 2 / 3) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    "draws",
    [np.full((4, 50, 2), 0.1), np.tile(chains(4, 1), (1, 50, 1)), chains(4, 1)],
    ids=["all alike", "stuck apart", "one draw"],
)
def test_chains_that_have_not_moved_never_look_converged(draws):
    for figure in psrf(draws), mpsrf(draws), rhat(draws), nested_rhat(draws, 4), mcse_mean(draws):
        assert np.all(figure == np.inf)
    assert variance_change(draws, 2 / 3) == np.inf
    assert not bulk_ess(draws).any() and not tail_ess(draws).any()


@pytest.mark.parametrize("shape", [(1, 50), (2, 2), (2, 3), (2, 4), (3, 5)])
def test_few_draws_or_one_chain_give_no_nan(shape):
    for diagnostic in psrf, mpsrf, rhat, bulk_ess, tail_ess, mcse_mean:
        assert not np.isnan(diagnostic(chains(*shape))).any()
