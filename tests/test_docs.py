import re
from pathlib import Path

import pytest
import xarray as xr

from docs.make_reference import PAGE, Reference, anchor, meaning
from stratcal.campaign.study import load_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = (ROOT / "docs" / "own_basin.md").read_text(encoding="utf-8")
BLOCK = r"```\w*\n(.*?)```"


def prose(page):
    return re.sub(BLOCK, "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def leads_somewhere(page, link):
    name, _, place = link.partition("#")
    target = page.parent / name if name else page
    if not (target.exists() and place):
        return target.exists()
    return place in map(anchor, re.findall(r"^#+ (.+)", prose(target), re.MULTILINE))


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == Reference().page(), "run `make reference`"


def test_every_key_has_a_meaning():
    reference = Reference()
    reference.page()
    keys = [(table, key) for table in reference.headings for key in table.model_fields]
    assert len(keys) > 300
    assert [(table, key) for table, key in keys if not meaning(table, key)] == []


def test_no_two_tables_of_the_reference_share_an_anchor():
    anchors = list(map(anchor, re.findall(r"^#+ (.+)", prose(PAGE), re.MULTILINE)))
    assert len(anchors) == len(set(anchors))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.fixture
def tutorial(tmp_path):
    """A folder with each file that the tutorial prints under its name."""
    for name, text in re.findall(rf"`([\w.]+)`:\n\n{BLOCK}", TUTORIAL, re.DOTALL):
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_the_tutorials_config_has_the_size_that_it_states(tutorial):
    problem = load_study(tutorial / "calibrate.toml").problem
    data = problem.observations.likelihood.output.size
    assert f"{len(problem.model.parameters)} parameters, {data} data" in TUTORIAL


@pytest.mark.slow
def test_the_tutorial_runs_as_printed_and_fits_its_wells(tutorial, stratcal):
    for command in re.findall(r"^stratcal ([^#\n]+)", TUTORIAL, re.MULTILINE):
        stratcal(*command.split(), cwd=tutorial, report=True)
    with xr.open_datatree(tutorial / "runs" / "calibrate" / "results.nc") as results:
        assert abs(results["observed_data/residual"]).max() < 3
