import re

import numpy as np
import pytest

from stratcal.report.own.choice import chosen
from stratcal.report.view.priors import bin_edges
from stratcal.report.view.results import Results
from tests.report.own_campaigns import AWKWARD, LONE, MIXED, crowded

GEOLOGY = r"\b(wells?(?! above)|basin|aquifer|geology|Ma|fractions?|pore|process|kriging)\b"
SURROGATE = "screening.trajectories=4", "surrogate.runs=100", "surrogate.control_runs=40"


@pytest.fixture(scope="module")
def mixed(report_of):
    return report_of(MIXED)


def geology_in(page):
    drawn = [text for texts in page.images.values() for text in texts if text]
    return re.findall(GEOLOGY, " ".join([page.text, *drawn]), re.IGNORECASE)


def test_estimates_come_first_with_units_ranges_and_narrowing(mixed):
    assert mixed.rows[0][:5] == ["Parameter", "Unit", "Estimate", "90% range", "Narrowed"]
    rate, stock, idle = mixed.rows[1:4]
    members = mixed.results["calibration/parameters"].values
    assert rate[:2] == ["rate", "1/s"]
    assert float(rate[2]) == pytest.approx(np.median(members[:, 0]), rel=1e-3, abs=0)
    low, high = map(float, stock[3].split(" to "))
    narrowed = [float(row[4].removesuffix("-fold").replace(",", "")) for row in (stock, idle)]
    assert narrowed[0] == pytest.approx(0.9 * 4e7 / (high - low), rel=0.1)
    assert 0.7 < narrowed[1] < 1.5


def test_only_outputs_without_data_are_listed_as_predictions(mixed):
    assert mixed.row(f"flux at {AWKWARD}")[2] == "time = 1000 s"
    assert {row[0] for row in mixed.rows if row[0].startswith("cost at")} == {"cost at C"}


def test_decades_and_log_priors_get_log_axes(mixed):
    assert {"1", "100", "time (s)", "flux (mol/s)"} <= set(mixed.images["flux at far (no data)"])
    results = Results(mixed.results)
    rate, stock = (bin_edges(results, at, results.members(at)) for at in (0, 1))
    for steps in (np.diff(np.log(rate)), np.diff(stock)):
        np.testing.assert_allclose(steps, steps[0], rtol=1e-6)


def test_names_stay_text_and_nothing_assumes_geology(mixed):
    assert f"flux at {AWKWARD}" in mixed.images[f"flux at {AWKWARD}"]
    assert not {"b", "money"} & {tag for tag, _ in mixed.tags}
    assert not geology_in(mixed)


def test_with_too_many_sites_the_worst_fit_and_a_prediction_are_drawn(mixed):
    tree = mixed.results.copy(deep=True)
    tree["observed_data/residual"][-1] = 9
    results = Results(tree)
    costs = results.outputs[results.outputs.quantity == "cost"]
    assert [rows.site.item() for rows in chosen(results, costs, 2)] == ["B", "C"]


@pytest.mark.slow
def test_one_parameter_and_one_output_make_a_page_whose_failures_share_a_row(report_of):
    page = report_of(LONE)
    assert "Every output has data" in page.text
    (failed,) = (row for row in page.rows if "<overflow>" in "".join(row))
    assert int(failed[2]) == page.results["failures"].sizes["failure"] > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [("swarms", "screening.keep=2"), ("mcmc", "refinement.rounds=1", "refinement.runs=40")],
)
def test_tiny_outputs_count_in_a_surrogates_figures(report_of, method):
    page = report_of(MIXED, f"calibration.method={method[0]}", *method[1:], *SURROGATE)
    assert "share" in page.images["Total Sobol indices by quantity"]
    assert not geology_in(page)


@pytest.mark.slow
def test_hundreds_of_parameters_and_sites_make_a_small_page(report_of):
    page = report_of(crowded())
    assert "20 most narrowed of 500" in page.text
    assert "24 of 300 series" in page.text
    assert len(page.html) < 2e6


@pytest.mark.slow
def test_validation_leaves_out_sites_and_not_wells(report_of):
    config = MIXED["config.toml"].replace('[truth]\nfile = "truth.csv"\n', "")
    config = re.sub(r"(?s)\[observations.flux\].*2e-9\n", "", config)
    config = config.replace('sites = ["A", "B"]\n', "values = { A = 3e7, B = 6e7, C = 9e7 }\n")
    page = report_of(MIXED | {"config.toml": config}, verb="validate")
    assert "3 sites, each left out in turn" in page.text
    assert not geology_in(page)
