"""Heads at the points where they were measured."""

import numpy as np

from stratcal.methods.scores import bands
from stratcal.report.aquifer.curves import BAND_KEYS
from stratcal.report.aquifer.forecast import HEAD
from stratcal.report.content import Blocks, Plate
from stratcal.report.drawing.colours import INK, PRIOR, truth_keys
from stratcal.report.drawing.panels import TRUTH_MARK, finish, named_rows
from stratcal.report.methods.convergence import sampler_keys
from stratcal.report.view.results import Results
from stratcal.report.wording import capped

MOST_POINTS = 40


def heads(results: Results) -> Blocks:
    points = results.outputs[results.outputs.quantity == HEAD]
    if not len(points):
        return
    shown, samplers = points.head(MOST_POINTS), results.sources
    axes, rows = named_rows(list(shown.site), 6, row=0.2 + 0.07 * len(samplers)), range(len(shown))
    axes.barh(rows, shown.prior_p95 - shown.prior_p05, 0.85, shown.prior_p05, color=PRIOR)
    *lanes, last = np.linspace(-0.28, 0.28, len(samplers) + 1)
    for sampler, lane in zip(samplers, lanes, strict=True):
        low, _, high = bands(sampler.some_outputs(shown.index))
        axes.hlines(rows + lane, low, high, sampler.colour, lw=3.5, capstyle="projecting")
    data = results.data_at(shown)
    places = shown.index.get_indexer(data.index) + last
    axes.errorbar(data.value, places, xerr=data.error, fmt="o", ms=3.5, lw=1, color=INK)
    axes.plot(shown.truth, rows, **TRUTH_MARK, ms=5, mec="white")
    axes.use_sticky_edges = False
    axes.set_xlabel("head (share of the drop, from 0 at the wells to 1 at the spill)")
    yield Plate(
        "Heads",
        "Each coloured bar spans p05 to p95. Where the fit is good, it meets the datum's error "
        "bar." + capped(MOST_POINTS, len(points), "points"),
        [finish(axes, "Heads at the points", show_title=False)],
        [*sampler_keys(results), *BAND_KEYS, *truth_keys(results.has_truth)],
    )
