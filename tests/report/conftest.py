import re
import subprocess
import sys
from base64 import b64decode
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from stratcal.report.page import write_report
from stratcal.store.results import read_results
from tests.report import campaigns


class Page(HTMLParser):
    """A report as a browser would take it apart."""

    def __init__(self, folder, name="report.html"):
        super().__init__()
        self.folder = folder
        self.tags, self.text, self.rows, self.images = [], "", [], {}
        self._in_cell = False
        self.html = (folder / name).read_text(encoding="utf-8")
        self.feed(self.html)

    @cached_property
    def results(self):
        return read_results(self.folder)

    @property
    def chapters(self):
        return re.findall(r"<h2>(.*)</h2>", self.html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.append((tag, given))
        self._in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])
        elif self._in_cell:
            self.rows[-1].append("")
        elif tag == "img":
            svg = ElementTree.fromstring(b64decode(given["src"].partition(",")[2]))
            self.images[given["alt"]] = [text.text for text in svg.findall(".//{*}text")]

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def row(self, *start):
        (found,) = (row for row in self.rows if tuple(row[: len(start)]) == start)
        return found


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    def run(files, *overrides, status=0, verb="run"):
        folder = tmp_path_factory.mktemp("campaign")
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        command = [Path(sys.executable).with_name("stratcal"), verb, folder / "config.toml"]
        command += ["--out", folder / "out", *(f"--set={one}" for one in overrides)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Warning" not in done.stderr
        page = Page(folder / "out", "report.html" if verb == "run" else "validation.html")
        page.printed = done.stdout
        return page

    return run


@pytest.fixture(scope="session")
def synthetic(report_of):
    return report_of(campaigns.SYNTHETIC)


@pytest.fixture(scope="session")
def crowded(report_of):
    return report_of(campaigns.CROWDED)


def redrawn(tree, folder):
    tree.to_netcdf(folder / "results.nc")
    write_report(folder)
    return Page(folder)


def first_tone(page):
    return next(given["class"] for tag, given in page.tags if tag == "p")


@pytest.fixture(scope="session")
def refined(report_of):
    """Sound, but for one thickness, and with every kind of error at once."""
    errors = "heavy_tails = 4\nunknown_size = true\nrelative_error = 0.05\ncorrelation_my = 1"
    method = "calibration.method=mcmc", "refinement.rounds=1", "refinement.runs=30"
    idle = 'model.transport.max_erosion={uniform=[9,11],name="erosion"}'
    return report_of(
        campaigns.measured(errors, first_bed=200), *method, idle, "calibration.members=200"
    )


@pytest.fixture(scope="session")
def starved(report_of):
    """The wells need more supply than its prior allows, and one thickness is absurd."""
    method = "calibration.method=smoother", "calibration.members=100"
    supply = "model.sources.river.supply.log_uniform=[10,30]"
    return report_of(campaigns.measured(first_bed=900), *method, supply)
