import csv
import shutil

import numpy as np
import pytest

from stratcal.report.page import write_report
from tests.report.campaigns import HOSTILE, MAP_ONLY, ONE_CELL, SYNTHETIC


def numbers(cells):
    return [float(cell.replace(",", "")) for cell in cells]


def test_the_page_needs_no_network_and_no_scripts(synthetic):
    addresses = [
        given[key] for _, given in synthetic.tags for key in given.keys() & {"src", "href"}
    ]
    assert {address.partition(":")[0] for address in addresses if address[0] != "#"} == {"data"}
    assert not {"script", "link"} & {tag for tag, _ in synthetic.tags}


def test_the_results_file_alone_gives_the_same_page_again(synthetic, tmp_path):
    shutil.copy(synthetic.folder / "results.nc", tmp_path)
    assert write_report(tmp_path).read_bytes() == (synthetic.folder / "report.html").read_bytes()


def test_names_that_look_like_markup_stay_text(synthetic):
    assert "b" not in {tag for tag, _ in synthetic.tags}
    for kind in ("title ", "map ", "mud ", "sink "):
        assert kind + HOSTILE in synthetic.text
    assert HOSTILE in synthetic.images[HOSTILE]
    assert f"sink {HOSTILE}" in synthetic.images["Shares of the leading parameters"]


def test_the_summary_agrees_with_the_predictions_file(synthetic):
    with (synthetic.folder / "predictions.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    (whole,) = (row for row in rows if row[:4] == ["A", "thickness", "4.0", "0.0"])
    assert numbers(synthetic.row("A (has data)")[2:5]) == pytest.approx(numbers(whole[4:]), abs=0.5)
    assert "p05 is the LOW value" in synthetic.text


def test_the_misfit_is_that_of_the_median_before_and_after(synthetic):
    data, bands = synthetic.results["observed_data"], synthetic.results["predictions"]
    on_map = data["dataset"].values != "well"
    outputs, observed = data.output_index.values[on_map], data.value.values[on_map]
    expected = [
        np.sqrt(np.mean((bands[name].values[outputs] - observed) ** 2))
        for name in ("prior_p50", "p50")
    ]
    row = synthetic.row(f"map {HOSTILE}")
    assert (row[5], row[8]) == ("5", "12")
    assert numbers(row[3:5]) == pytest.approx(expected, rel=0.05)


def test_coverage_counts_only_blind_values_that_can_vary(synthetic, tmp_path):
    tree = synthetic.results.copy(deep=True)
    blind = np.flatnonzero(tree["outputs/site"].values == HOSTILE)
    bands, truth = tree["predictions"], tree["truth/outputs"].values
    bands.prior_p95.values[:] = bands.prior_p05.values + 100
    bands.prior_p95.values[blind[0]] = bands.prior_p05.values[blind[0]] + 9  # a spread of 2.7 m
    truth[:] = bands.p50.values
    truth[blind[:3]] = -1
    tree.to_netcdf(tmp_path / "results.nc")
    assert "hold 75% of the true values (6 of 8," in write_report(tmp_path).read_text("utf-8")


def test_the_parameter_table_gives_prior_and_truth(synthetic):
    row = synthetic.row("supply")
    assert row[1:4] + row[7:] == ["supply", "km³/My", "log-uniform, 20 to 80", "50.0"]


def test_sections_name_their_ages_and_wells(synthetic):
    (labels,) = (words for name, words in synthetic.images.items() if name.startswith("West to"))
    assert {"4 Ma", "2.5 Ma", "0 Ma", "A", HOSTILE, "elevation (m)"} <= set(labels)


def test_bands_that_leave_out_errors_carry_a_warning(synthetic, report_of):
    paper = "screening.others=freeze", "calibration.misfit=ranges", "surrogate.fit=thresholded"
    page = report_of(SYNTHETIC, *paper)
    assert "too narrow: they leave out the error of the surrogate" in page.text
    assert "1 screened-out parameter. For decisions" in page.text
    assert "reduced, by threshold" in page.text
    assert "too narrow" not in synthetic.text


@pytest.mark.parametrize(("files", "section"), [(MAP_ONLY, "South"), (ONE_CELL, "West")])
def test_the_smallest_campaign_gets_only_the_figures_that_it_can_have(report_of, files, section):
    page = report_of(files)
    assert "No sites were named" in page.text
    assert "Fit to the map “floor”" in page.text
    assert "Wells with data" not in page.text
    assert "screened-out parameter." not in page.text
    assert [name.split()[0] for name in page.images if ", at " in name] == [section, "Wheeler"]


def test_real_data_get_a_caveat_and_no_truth(crowded):
    assert "They omit what the model cannot represent" in crowded.text
    assert "truth" not in crowded.text.lower()
    assert "Fit to the map" not in crowded.text


def test_data_beyond_the_models_reach_carry_a_warning(crowded, synthetic):
    assert "well above the stated error for thickness in “wells”" in crowded.text
    assert "The prior cannot reach" in crowded.text
    assert "cannot reach" not in synthetic.text


def test_many_sites_are_capped_and_the_page_says_so(crowded):
    for words in ("20 of 200 sites", "12 of 200 sites", "24 of 26 wells"):
        assert f"Only the first {words} are shown" in crowded.text
    assert {"P11", "W23"} <= crowded.images.keys()
    assert not {"P12", "W24"} & crowded.images.keys()
