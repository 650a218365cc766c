"""The page fits the method that made the results."""

import numpy as np
import pytest

from stratcal.report.methods.ensemble import rounds
from stratcal.report.view.results import Results
from tests.report import chain_campaigns
from tests.report.campaigns import HOSTILE, SYNTHETIC
from tests.report.conftest import first_tone, redrawn


def test_the_smoother_has_steps_and_no_surrogate(starved):
    assert "surrogate" not in starved.text.lower()
    assert "Sensitivity" not in starved.chapters
    assert "ensemble smoother (ES-MDA) in 6 steps" in starved.text
    misfits = starved.results["calibration/round_misfit"].values
    shown = [float(starved.row(name)[2].replace(",", "")) for name in ("prior", "step 6")]
    assert shown == pytest.approx(misfits[[0, -1]], rel=0.006)
    assert starved.row("sinking")[1] == "accommodation"


def test_refinement_calibrates_all_and_drops_the_first_surrogates_error(refined, synthetic):
    assert "after 1 round of refinement" in refined.text
    assert refined.row("refinement 1")[1::2] == ["30", "n/a"]
    assert (refined.results["screening/rank"] == 0).sum() == 2
    assert all(refined.row(name) for name in ("sinking", "supply", "sandiness", "erosion"))
    assert "Screened out" not in refined.text
    assert "errors here do not describe the bands" in refined.text
    assert "Surrogate's error" not in refined.row("Data set")
    assert "Surrogate's error" in synthetic.row("Data set")
    assert "Rounds of refinement" not in synthetic.text


@pytest.mark.parametrize(("shift", "words"), [(0.01, "bands settled"), (0.2, "still moving")])
def test_the_rounds_say_whether_the_bands_settled(refined, shift, words):
    tree = refined.results.copy(deep=True)
    tree["calibration/round_shift"].values[-1] = shift
    (table,) = rounds(Results(tree))
    assert words in table.caption


def test_unconverged_chains_on_the_surrogate_are_the_first_thing_said(refined, tmp_path):
    assert first_tone(refined) == "lead"
    assert "The chains converged" in refined.text
    tree = refined.results.copy(deep=True)
    tree["calibration"].attrs |= {"converged": 0, "rhat": 1.3}
    page = redrawn(tree, tmp_path)
    assert first_tone(page) == "warning"
    assert "on the surrogate did not converge: R-hat is 1.300 (target 1.01 or less)." in page.text
    assert "The chains converged" not in page.text


def test_a_model_inside_a_range_has_no_misfit(refined):
    data, medians = refined.results["observed_data"], refined.results["predictions/p50"].values
    depths = medians[data.output_index.values[data.half_width.values > 0]]
    assert (depths > 50).any() and depths.max() < 400
    expected = np.sqrt(np.mean(np.minimum(depths, 0) ** 2))
    assert float(refined.row("wells", "water depth (m)")[4]) == pytest.approx(expected, rel=0.05)
    assert {"water", "depth", "400"} <= set(refined.images[HOSTILE])


def test_the_totals_of_measured_wells_are_not_shown_as_predictions(refined):
    assert (refined.results["outputs/site"] == "W5-25").sum() == 8  # six data and two totals
    assert not [row for row in refined.rows if row[0].startswith("W5-25")]


def test_chains_from_a_calibration_give_the_bands(report_of):
    sampler = 'samplers.x={method="refined",groups=1,chains=2,warm_up_steps=10}'
    page = report_of(SYNTHETIC, sampler, "stopping={budget=1,stretch=10}", status=3)
    assert page.chapters[-4:] == ["Convergence", "Parameters", "Sensitivity", "The surrogate"]
    assert page.row("First stage") == ["First stage", "surrogate"]
    assert "Screened out" not in page.text
    median = np.median(page.results["posterior/supply"])
    assert float(page.row("supply")[4]) == pytest.approx(median, rel=0.006)


def test_an_aquifer_may_have_an_ensemble_and_no_chains(report_of):
    page = report_of(chain_campaigns.ENSEMBLE)
    assert "Convergence" not in page.chapters
    assert "20 calibrated models, found by particle swarms" in page.text
    figures = {f"{HOSTILE}: fit and forecast", "Posterior mean", "Total Sobol indices by quantity"}
    assert figures <= page.images.keys()
    assert not [name for name in page.images if name.endswith(" Ma")]
