"""The pages: single files, which need no network and no scripts."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import xarray as xr
from jinja2 import Environment, PackageLoader, StrictUndefined

from stratcal.files import replacing
from stratcal.report.basin import inputs, simulation
from stratcal.report.chapters import chapters_for
from stratcal.report.content import Blocks
from stratcal.report.drawing.panels import page_style
from stratcal.report.validation import chapters as validation
from stratcal.report.validation.trials import read_trials
from stratcal.report.view.results import Results
from stratcal.report.view.stored import SIMULATION_NAME, Stored
from stratcal.store import results as store

FILE_NAME, CHECK_NAME = "report.html", "check.html"
View = TypeVar("View", bound=Stored)


def write_report(folder: Path) -> Path:
    results = Results(store.read_results(folder))
    title = results.tree.attrs["title"]
    return _write(folder / FILE_NAME, title, store.FILE_NAME, results, chapters_for(results))


def write_validation(folder: Path) -> Path:
    trials = read_trials(folder)
    path, title = folder / validation.FILE_NAME, f"{trials.tree.attrs['title']}: validation"
    return _write(path, title, store.VALIDATION_NAME, trials, validation.chapters_for(trials))


def has_simulation(folder: Path) -> bool:
    """Whether there is one that can be drawn, which an aquifer's cannot."""
    try:
        with xr.open_datatree(folder / SIMULATION_NAME, engine="netcdf4") as tree:
            return "basin" in tree.children
    except OSError:
        return False


def write_simulation(folder: Path) -> Path:
    results = Results(store.read_results(folder, SIMULATION_NAME))
    path = (folder / SIMULATION_NAME).with_suffix(".html")
    title = f"{results.tree.attrs['title']}: simulation"
    return _write(path, title, SIMULATION_NAME, results, simulation.CHAPTERS)


def write_check(folder: Path, tree: xr.DataTree, config_name: str) -> Path:
    title = f"{tree.attrs['title']}: inputs"
    return _write(folder / CHECK_NAME, title, config_name, Results(tree), inputs.CHAPTERS)


def _write(
    path: Path,
    title: str,
    source: str,
    view: View,
    parts_by_heading: Mapping[str, Sequence[Callable[[View], Blocks]]],
) -> Path:
    with page_style():
        chapters = {
            heading: blocks
            for heading, parts in parts_by_heading.items()
            if (blocks := [block for part in parts for block in part(view)])
        }
    templates = Environment(
        loader=PackageLoader("stratcal.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=title,
        source=source,
        versions=view.tree.attrs.get("versions"),
        seed=view.config["seed"],
        chapters=chapters,
    )
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")
    return path
