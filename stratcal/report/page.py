"""`report.html`: its chapters, in the order that a reader needs them."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stratcal.files import replacing
from stratcal.report import (
    bands,
    fit,
    misfit,
    parameters,
    profiles,
    sensitivity,
    summary,
    surrogate,
)
from stratcal.report.content import Blocks
from stratcal.report.drawing import page_style
from stratcal.report.sections import cross_sections
from stratcal.report.setting import setting
from stratcal.report.view import Results
from stratcal.store.results import read_results

FILE_NAME = "report.html"
# A part yields nothing when a campaign has nothing for it, and an empty chapter is left out.
CHAPTERS: dict[str, list[Callable[[Results], Blocks]]] = {
    "Summary": [
        summary.overview,
        bands.band_contents,
        misfit.fit_warnings,
        summary.whole_columns,
        bands.coverage,
        misfit.misfits,
    ],
    "The basin": [setting, cross_sections],
    "Predictions": [profiles.blind_sites, fit.thickness_maps],
    "Fit to the data": [profiles.observed_wells, fit.map_fits, fit.crossplots],
    "Parameters": [parameters.box_plots, parameters.histograms, parameters.parameter_table],
    "Sensitivity": [sensitivity.ranking, sensitivity.effects_by_parameter, sensitivity.effect_maps],
    "The surrogate": [surrogate.control_errors, surrogate.error_by_terms, surrogate.sobol_indices],
}


def write_report(folder: Path) -> Path:
    results = Results(read_results(folder))
    with page_style():
        chapters = {
            heading: blocks
            for heading, parts in CHAPTERS.items()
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
