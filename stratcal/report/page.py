"""`report.html` and `validation.html`: single files, which need no network and no scripts."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from stratcal.files import replacing
from stratcal.report import validation
from stratcal.report.chapters import chapters_for
from stratcal.report.content import Blocks
from stratcal.report.drawing import page_style
from stratcal.report.stored import Stored
from stratcal.report.trials import read_trials
from stratcal.report.view import Results
from stratcal.store import results as store

FILE_NAME = "report.html"
View = TypeVar("View", bound=Stored)


def write_report(folder: Path) -> Path:
    results = Results(store.read_results(folder))
    title = results.tree.attrs["title"]
    return _write(folder / FILE_NAME, title, store.FILE_NAME, results, chapters_for(results))


def write_validation(folder: Path) -> Path:
    trials = read_trials(folder)
    path, title = folder / validation.FILE_NAME, f"{trials.tree.attrs['title']}: validation"
    return _write(path, title, store.VALIDATION_NAME, trials, validation.CHAPTERS)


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
        versions=view.tree.attrs["versions"],
        seed=view.config["seed"],
        chapters=chapters,
    )
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")
    return path
