"""`report.html`: one file, which needs no network and no scripts."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stratcal.files import replacing
from stratcal.report.chapters import chapters_for
from stratcal.report.drawing import page_style
from stratcal.report.view import Results
from stratcal.store.results import read_results

FILE_NAME = "report.html"


def write_report(folder: Path) -> Path:
    results = Results(read_results(folder))
    with page_style():
        chapters = {
            heading: blocks
            for heading, parts in chapters_for(results).items()
            if (blocks := [block for part in parts for block in part(results)])
        }
    templates = Environment(
        loader=PackageLoader("stratcal.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=results.tree.attrs["title"],
        versions=results.tree.attrs["versions"],
        seed=results.config["seed"],
        chapters=chapters,
    )
    path = folder / FILE_NAME
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")
    return path
