import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from stratcal.store.results import read_results
from tests.report import campaigns


class Page(HTMLParser):
    """A report as a browser would take it apart."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.results = folder, read_results(folder)
        self.tags, self.text, self.rows, self.images = [], "", [], {}
        self._in_cell = False
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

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
    def run(files, *overrides, status=0):
        folder = tmp_path_factory.mktemp("campaign")
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        command = [Path(sys.executable).with_name("stratcal"), "run", folder / "config.toml"]
        command += ["--out", folder / "out", *(f"--set={one}" for one in overrides)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Warning" not in done.stderr
        return Page(folder / "out")

    return run


@pytest.fixture(scope="session")
def synthetic(report_of):
    return report_of(campaigns.SYNTHETIC)


@pytest.fixture(scope="session")
def crowded(report_of):
    return report_of(campaigns.CROWDED)
