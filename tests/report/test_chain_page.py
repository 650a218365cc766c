import json
import shutil

import numpy as np
import pytest

from stratcal.report.methods import densities
from stratcal.report.page import write_report
from tests.report import chain_campaigns
from tests.report.campaigns import HOSTILE
from tests.report.conftest import first_tone, redrawn

WELL = f"{HOSTILE}: fit and forecast"


@pytest.fixture(scope="module")
def two(report_of):
    return report_of(chain_campaigns.TWO_SAMPLERS, status=3)


@pytest.fixture(scope="module")
def heads_only(report_of):
    return report_of(chain_campaigns.HEADS_ONLY, status=3)


@pytest.fixture(scope="module")
def stuck(report_of):
    return report_of(chain_campaigns.STUCK, status=3)


def test_a_spent_budget_is_the_first_thing_said_of_each_sampler(two):
    assert first_tone(two) == "warning"
    opening = two.text.partition("The permeability of an aquifer")[0]
    for name in ("guided", f"walk {HOSTILE}"):
        assert f"“{name}” spent its budget without meeting its targets" in opening
    assert "cannot be trusted. Raise stopping.budget (now 200)" in opening
    assert "continues the same chains" in opening


def test_passing_the_variance_test_is_not_called_convergence(heads_only):
    assert first_tone(heads_only) == "warning"
    assert "passed the variance test (stopping.variance), but has not converged" in heads_only.text
    assert heads_only.results["convergence"].attrs["converged"] == 0
    assert "spent its budget" not in heads_only.text
    assert heads_only.row("Converged") == ["Converged", "variance test only"]
    assert "the smaller ensemble" in heads_only.text


def test_only_the_sampler_that_misses_its_targets_is_warned_of(two, tmp_path):
    tree, config = two.results.copy(deep=True), json.loads(two.results.attrs["config"])
    config["stopping"] |= {"rhat": 9, "mpsrf": 9, "ess": tree["convergence/ess"].values[-1]}
    tree.attrs["config"], tree["convergence"].attrs["budget_spent"] = json.dumps(config), 0
    page = redrawn(tree, tmp_path)
    assert page.row("Converged") == ["Converged", "yes", "no"]
    assert page.text.count("spent its budget") == 1
    assert "“guided”, which converged" in page.text


def test_the_forecast_is_of_the_draws_beyond_the_last_datum(two):
    rows = [row for row in two.rows if len(row) == 8 and row[0] in (HOSTILE, "")]
    assert [row[1:3] for row in rows] == [["1.3", "6.5"], ["1.5", "7.5"], ["1.8", "9"], ["2", "10"]]
    (at,) = np.flatnonzero(np.isclose(two.results["outputs/to"], 1.5))
    draws = two.results["posterior_predictive/outputs"][..., at]
    expected = np.percentile(draws, (5, 50, 95), method="weibull")
    assert [float(cell) for cell in rows[1][3:6]] == pytest.approx(expected, abs=6e-4)
    assert {"forecast →", "time (years)"} <= set(two.images[WELL])


def test_each_sampler_has_its_own_column(two):
    checks = two.results["samplers/sampler2/convergence"]
    assert two.row("Sampler") == ["Sampler", "guided", f"walk {HOSTILE}"]
    assert two.row("Chains")[1:] == ["4", "3"]
    assert two.row("Passed by the first stage (%)")[1] == "n/a"
    for label, expected in {
        "Passed by the first stage (%)": 100 * checks.screened_in / checks.proposed,
        "Then accepted by the full model (%)": 100 * checks.accepted / checks.screened_in,
        "Largest R-hat": checks.rhat.values[-1],
        "ESS per 1,000 runs": 1000 * checks.ess.values[-1] / checks.total_runs,
    }.items():
        assert float(two.row(label)[2]) == pytest.approx(expected, rel=0.006)


def test_the_evidence_is_the_mean_of_the_islands_before_the_logarithm(two):
    logs = two.results["convergence/log_evidence"].values
    assert f"“guided” is {np.log(np.exp(logs).mean()):.2f}" in two.text
    assert f"{logs.min():.2f} to {logs.max():.2f}" in two.text


def test_names_of_wells_and_samplers_stay_text(two):
    assert "b" not in {tag for tag, _ in two.tags}
    assert HOSTILE in two.images["Head and wells"]
    assert f"walk {HOSTILE}" in two.images["Accepted overall"]


def test_the_results_file_alone_gives_the_same_page_again(two, tmp_path):
    shutil.copy(two.folder / "results.nc", tmp_path)
    assert write_report(tmp_path).read_bytes() == (two.folder / "report.html").read_bytes()


def test_heads_alone_make_the_whole_curve_a_forecast(heads_only):
    assert "“gauges” (2 heads at 2 points)" in heads_only.text
    assert "no data: all forecast" in heads_only.images[WELL]
    assert "P" in heads_only.images["Heads at the points"]
    assert "truth" not in heads_only.text.lower()


def test_stuck_chains_are_described_in_words(stuck):
    assert stuck.results["convergence"].accepted == 0
    assert stuck.row("Largest R-hat")[1] == "infinite"
    assert "no check gave a usable value" in stuck.images["Largest R-hat"]
    assert not {"nan", "inf"} & set(stuck.text.split()).union(*stuck.rows, *stuck.images.values())


def test_the_page_says_which_parameters_it_leaves_out(stuck, tmp_path, monkeypatch):
    monkeypatch.setattr(densities, "MOST_PANELS", 2)
    page = redrawn(stuck.results, tmp_path)
    assert "These are the 2 most narrowed of 3 parameters" in page.text
    assert "theta2" in page.images and "theta3" not in page.images


def test_data_up_to_the_last_time_leave_no_forecast(stuck):
    assert "forecast →" not in stuck.images[WELL]
    assert "No time lies beyond the last datum" in stuck.text


def test_a_sampled_basin_has_the_basins_chapters_and_the_chains(report_of):
    page = report_of(chain_campaigns.BASIN, status=3)
    assert first_tone(page) == "warning"
    assert {"Total subsidence", "Largest R-hat", f"sink {HOSTILE}"} <= page.images.keys()
    assert "surrogate" not in page.text.lower()
    median = np.median(page.results["posterior/supply"])
    assert float(page.row("supply")[4]) == pytest.approx(median, rel=0.006)
