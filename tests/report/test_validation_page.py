import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from stratcal.cli import app
from stratcal.errors import InputError, NewerFormat
from stratcal.report.validation.chapters import validation_lines
from stratcal.report.validation.trials import Trials, read_trials
from stratcal.report.validation.verdict import verdict
from tests.report.campaigns import HOSTILE, SYNTHETIC, measured


@pytest.fixture(scope="module")
def truths(report_of):
    return report_of(SYNTHETIC, "validation.truths=8", verb="validate")


@pytest.fixture(scope="module")
def wells(report_of):
    return report_of(measured(), verb="validate")


def test_synthetic_truths_get_coverage_ranks_and_scores(truths):
    found = read_trials(truths.folder)
    inside = found.values.inside
    assert truths.chapters == ["Verdict", "Coverage", "Sharpness"]
    assert f"8 synthetic truths ({inside.sum()} of {len(inside)})" in truths.text
    assert (
        "took 238 successful runs of the full model: 78 that they share, and 20 each" in truths.text
    )
    crps, prior = found["summary/crps"][-1], found["summary/prior_crps"][-1]
    assert f"(CRPS) is {1 - crps / prior:.0%} lower" in truths.text
    assert f"mud {HOSTILE} fraction" in truths.images.keys() & truths.images["CRPS by quantity"]
    assert "b" not in {tag for tag, _ in truths.tags}


def test_the_terminal_gets_an_aligned_table_the_verdict_and_the_path(truths):
    lines = list(validation_lines(read_trials(truths.folder).tree))
    table = lines[: lines.index("")]
    assert len(table) == 6 and len(set(map(len, table))) == 1
    assert lines[7].startswith("The 90% bands")
    ending = [*lines, f"Report: {truths.folder / 'validation.html'}"]
    assert truths.printed.splitlines()[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("shares", "error", "tone", "words"),
    [
        (0.89, 0.01, "good", "bands hold."),
        (0.85, 0.01, "warning", "bands are too narrow."),
        (0.85, 0.04, "good", "bands hold."),
        (0.98, 0.01, "note", "wider than needed"),
        (1.0, 0.0, "note", "wider than needed"),
        ([0.8, 0.92, 0.92, 0.92, 0.89], 0.01, "warning", "too narrow for thickness (80%)."),
    ],
)
def test_the_verdict_allows_for_the_error_of_the_coverage(truths, shares, error, tone, words):
    found = Trials(read_trials(truths.folder).tree)
    found.trials = found.trials.sample(50, replace=True, random_state=0)
    found["summary/count"][:] = 1000
    found["summary/inside"][:] = np.multiply(shares, 1000)
    found["summary/coverage_error"][:] = error
    first = next(verdict(found))
    assert first.tone == tone and words in first.text


def test_few_truths_are_called_a_weak_test(truths):
    assert "the test is weak" in truths.text
    assert truths.row("thickness")[1] == "may hold"


def test_unconverged_trials_are_the_first_thing_said(truths):
    tree = read_trials(truths.folder).tree
    tree["trials/converged"].values[:2] = 0
    assert "did not converge in 2 of 8 trials" in next(verdict(Trials(tree))).text


def test_each_well_has_its_total_and_its_band(wells):
    values = read_trials(wells.folder).values
    total = values[values.label == "thickness, whole column"].iloc[0]
    assert wells.row(HOSTILE)[4:7] == [
        "131",
        f"{total.p50:.0f}",
        f"{total.p05:.0f} to {total.p95:.0f}",
    ]
    assert {"thickness, left out", "sand fraction, left out"} <= wells.images.keys()


def test_the_page_says_where_the_model_wins_and_where_it_loses(wells):
    _, thickness, sand = wells.text.partition("Bands hold if")[0].split("For ")
    assert "better than the other wells' mean (14 m), a spline (21 m) and kriging" in thickness
    assert "worse" not in thickness
    # Every well has the same sand, which no model can beat.
    assert "worse than the other wells' mean (0), a spline (0) and kriging (0)" in sand


def test_report_draws_whichever_pages_the_folder_has_results_for(wells, synthetic, tmp_path):
    def drawn():
        lines = CliRunner().invoke(app, ["report", str(tmp_path)]).output.splitlines()
        return [line.rpartition("/")[2] for line in lines]

    shutil.copy(wells.folder / "validation.nc", tmp_path)
    assert drawn() == ["validation.html"]
    assert (tmp_path / "validation.html").read_text("utf-8") == wells.html
    shutil.copy(synthetic.folder / "results.nc", tmp_path)
    assert drawn() == ["report.html", "validation.html"]


def test_a_page_that_is_not_drawn_again_is_deleted(truths, stratcal, tmp_path):
    folder = shutil.copytree(truths.folder, tmp_path / "out")
    config = truths.folder.with_name("config.toml")
    done = stratcal(
        "validate", config, "--out", folder, "--no-report", sets=["validation.truths=2"]
    )
    assert done.stdout.endswith(f"Results: {folder / 'validation.nc'}\n")
    assert not (folder / "validation.html").exists()


def test_a_damaged_or_newer_file_is_refused(truths, tmp_path):
    (tmp_path / "validation.nc").write_text("not netCDF")
    with pytest.raises(InputError, match="stratcal validate"):
        read_trials(tmp_path)
    tree = read_trials(truths.folder).tree
    tree.attrs["stratcal_format"] = 99
    tree.to_netcdf(tmp_path / "validation.nc")
    with pytest.raises(NewerFormat):
        read_trials(tmp_path)
