"""The chapters of `validation.html`, and the same in brief for the terminal."""

import textwrap
from collections.abc import Callable, Iterator

import xarray as xr

from stratcal.report.content import Blocks
from stratcal.report.summary.failures import failed_runs
from stratcal.report.validation import scores, wells
from stratcal.report.validation.trials import Trials
from stratcal.report.validation.verdict import verdict

FILE_NAME = "validation.html"
LINE = 100


def chapters_for(trials: Trials) -> dict[str, list[Callable[[Trials], Blocks]]]:
    return {
        "Verdict": [verdict, scores.summary, failed_runs],
        f"The {trials.site}s": [wells.crossplots, wells.rivals, wells.by_well],
        "Coverage": [scores.coverage, scores.ranks],
        "Sharpness": [scores.scores],
    }


def validation_lines(tree: xr.DataTree) -> Iterator[str]:
    trials = Trials(tree)
    table = scores.summary_table(trials)
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            cell.ljust(width) if column < table.text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
    yield ""
    for paragraph in verdict(trials):
        yield from textwrap.wrap(paragraph.text, LINE, break_on_hyphens=False)
