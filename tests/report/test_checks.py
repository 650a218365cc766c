"""Each check fires on a campaign that deserves it, and on no other."""

import json

import numpy as np
import pytest
import xarray as xr

from stratcal.report.summary import data_checks, parameter_checks
from stratcal.report.summary.checks import alarms, notes
from stratcal.report.view.results import Results
from tests.report.campaigns import HOSTILE


def said(check, tree):
    return " ".join(block.text for block in check(Results(tree)))


def with_residuals(page, residuals, **errors):
    """For the thicknesses, with these keys in place of the data set's kind of error."""
    tree, config = page.results.copy(deep=True), json.loads(page.results.attrs["config"])
    config["observations"]["wells"] = errors
    tree.attrs["config"], data = json.dumps(config), tree["observed_data"]
    data.residual.values[:] = 0.5
    data.residual.values[tree["outputs/quantity"].values[data.output_index] == "thickness"] = (
        residuals
    )
    return tree


def with_shares(page, shares):
    """Members whose three parameters all lie at these cumulative probabilities of their priors."""
    tree = page.results.copy()
    known = tree["parameters"]
    values = np.transpose(
        [
            np.interp(shares, known.probability.values, column)
            for column in known.prior_quantile.values.T
        ]
    )
    # The table of quantiles stops short of the bounds.
    values[:, list(tree["parameter"].values).index("sandiness")] = 0.3 + 0.4 * shares
    tree["calibration"] = xr.Dataset({"parameters": (("member", "parameter"), values)})
    return tree


def test_a_sound_campaign_gets_one_reassuring_line(synthetic, refined):
    for page in (synthetic, refined):
        results = Results(page.results)
        assert [block.tone for block in alarms(results)] == ["good"]
        assert {block.tone for block in notes(results)} == {"note"}
    assert synthetic.text.index("The fit passes its checks") < synthetic.text.index("p05 is the")


def test_data_out_of_reach_are_named(starved):
    assert "passes its checks" not in starved.text
    words = said(data_checks.reach, starved.results)
    assert (
        f"values of thickness in “wells” (the farthest, {HOSTILE} at 2.5 to 0 Ma, is 900 m" in words
    )
    assert "sand" not in words


@pytest.mark.parametrize(("errors", "half_width", "fires"), [(2, 0, 0), (9, 0, 1), (9, 8, 0)])
def test_reach_allows_for_errors_and_ranges(synthetic, errors, half_width, fires):
    tree = synthetic.results.copy(deep=True)
    data, bands = tree["observed_data"], tree["predictions"]
    least, most = (bands[n].values[data.output_index[0]] for n in ("prior_least", "prior_most"))
    data.value.values[0] = most + 0.1 * (most - least) + 5 * errors
    data.half_width.values[0] = 5 * half_width
    assert ("cannot reach 1 of 12" in said(data_checks.reach, tree)) == fires


def test_a_large_misfit_is_named_by_data_set_and_quantity(starved):
    words = said(data_checks.misfit, starved.results)
    assert "well above the stated error for thickness in “wells”" in words
    assert "sand" not in words and "unknown_size" in words


def test_noise_on_few_data_seldom_fails_the_misfit_check(synthetic):
    tree, rng = synthetic.results.copy(deep=True), np.random.default_rng(0)
    residuals, raised = tree["observed_data/residual"].values, 0
    for _ in range(60):
        residuals[:] = rng.standard_normal(residuals.size)
        raised += bool(said(data_checks.misfit, tree))
    assert raised <= 2


def test_an_unknown_size_is_reported_and_warned_of_only_beyond_its_limit(refined):
    assert "(4.0 times)" in said(data_checks.misfit, with_residuals(refined, 4))
    free = with_residuals(refined, 4, unknown_size=True)
    assert not said(data_checks.misfit, free)
    assert "4 times the stated error for thickness" in said(data_checks.error_sizes, free)
    assert "can take up" in said(data_checks.misfit, with_residuals(refined, 30, unknown_size=True))


def test_heavy_tails_name_their_outliers_and_warn_only_if_most_data_are(refined, starved):
    words = said(data_checks.outliers, refined.results)
    assert f"thickness in “wells” ({HOSTILE} at 2.5 to 0 Ma is 200 m against" in words
    assert not said(data_checks.outliers, starved.results)
    assert not said(data_checks.misfit, with_residuals(refined, [30] + 15 * [1], heavy_tails=4))
    assert "can take up" in said(data_checks.misfit, with_residuals(refined, 5, heavy_tails=4))


def test_a_parameter_pressed_against_its_bound_is_named(starved):
    words = said(parameter_checks.bounds, starved.results)
    assert "supply (at its upper bound, 30)" in words
    assert "sandiness" not in words


def test_a_peak_near_a_bound_is_not_a_pile_against_it(starved):
    rng = np.random.default_rng(0)
    pile, peak = rng.exponential(0.02, 200), rng.normal(0.02, 0.003, 200)
    words = said(parameter_checks.bounds, with_shares(starved, pile))
    assert "sandiness (at its lower bound, 0.3)" in words
    assert "sandiness" not in said(parameter_checks.bounds, with_shares(starved, peak))


def test_an_unbounded_parameter_is_named_when_far_in_its_tail(starved):
    tree = starved.results.copy(deep=True)
    sinking = list(tree["parameter"].values).index("sinking")
    tree["calibration/parameters"].values[:, sinking] = np.linspace(49, 51, 100)
    assert "sinking (at 50, far in its upper tail)" in said(parameter_checks.bounds, tree)


def test_a_parameter_that_the_data_do_not_feel_is_named(refined):
    words = said(parameter_checks.uninformed, refined.results)
    assert "erosion" in words and "supply" not in words


@pytest.mark.parametrize("members", [10, 30, 500])
def test_few_members_do_not_make_an_informed_parameter_seem_uninformed(starved, members):
    rng = np.random.default_rng(members)
    trees = (with_shares(starved, rng.uniform(0.15, 0.85, members)) for _ in range(20))
    assert not any(said(parameter_checks.uninformed, tree) for tree in trees)


def test_screened_out_parameters_are_told_apart(synthetic):
    (name,) = synthetic.results["parameter"].values[synthetic.results["screening/rank"] == 0]
    assert f"({name})" in said(parameter_checks.screened_out, synthetic.results)
    assert name not in said(parameter_checks.uninformed, synthetic.results)
