"""The outputs with their bands and data: series, and single numbers by site."""

from typing import Any

import numpy as np
import pandas as pd

from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import BAND, INK, MEDIAN, PRIOR, TRUTH, truth_keys
from stratcal.report.drawing.panels import DENSE, TRUTH_MARK, finish, named_rows, new_axes
from stratcal.report.drawing.scales import padded, scale, spans_decades
from stratcal.report.own.choice import chosen, left_out
from stratcal.report.view.results import Results
from stratcal.report.wording import labelled

MOST_SERIES, MOST_ROWS, MOST_QUANTITIES = 24, 48, 12
KEYS = (
    Key("median", MEDIAN, "line"),
    Key("90% band", BAND),
    Key("90% band before calibration", PRIOR),
    Key("datum ± 1 stated error", INK, "dot"),
)


def series(results: Results) -> Blocks:
    outputs = results.outputs[_is_series(results)]
    if not len(outputs):
        return
    curves = chosen(results, outputs, MOST_SERIES)
    yield Plate(
        "Series",
        "The bands are of the model's value, so the data scatter around them by their errors. A "
        "band can be thinner than its median's line, and the grey one can run off the panel."
        + left_out(len(curves), outputs.groupby(["quantity", "site"]).ngroups, "series"),
        [_curve(results, curve, 4.5 if len(curves) <= 6 else 2.6) for curve in curves],
        [*KEYS, *[Key("truth", TRUTH, "dashes")] * results.has_truth],
    )


def single_numbers(results: Results) -> Blocks:
    outputs = results.outputs[~_is_series(results)]
    if not len(outputs):
        return
    shown = pd.concat(chosen(results, outputs, MOST_ROWS))
    quantities, panels = list(shown.groupby("quantity", sort=False))[:MOST_QUANTITIES], []
    for _, rows in quantities:
        panels.append(_by_site(results, rows, close_up=False))
        if len(rows) > 1 and (rows.p95 - rows.p05).median() < 0.1 * np.ptp(rows.p50):
            panels.append(_by_site(results, rows, close_up=True))
    yield Plate(
        "Single numbers",
        "A row without a dot has no data, and is a prediction. Where bands are too narrow to see, "
        "a close-up takes away each median."
        + left_out(sum(len(rows) for _, rows in quantities), len(outputs), "values"),
        panels,
        [*KEYS, *truth_keys(results.has_truth)],
    )


def _is_series(results: Results) -> pd.Series:
    return results.outputs.groupby(["quantity", "site"])["to"].transform("size") > 1


def _reach(outputs: pd.DataFrame, data: pd.DataFrame) -> np.ndarray:
    ends = outputs.p05, outputs.p95, outputs.truth, data.value - data.error, data.value + data.error
    return np.concatenate(ends)


def _curve(results: Results, curve: pd.DataFrame, width: float) -> Panel:
    first, points, data = curve.iloc[0], curve["to"], results.data_at(curve)
    axes = new_axes(width, 1 + 0.35 * width, left=0.85, dpi=192)
    dense: dict[str, Any] = {"rasterized": max(len(curve), len(data)) > DENSE}
    axes.fill_between(points, curve.prior_p05, curve.prior_p95, color=PRIOR, lw=0, **dense)
    axes.fill_between(points, curve.p05, curve.p95, color=BAND, lw=0, **dense)
    ends = data.value - data.error, data.value + data.error
    axes.upright_bars(data["to"], *ends, color=INK, lw=0.5, **dense)
    axes.plot(data["to"], data.value, "o", ms=1.5 if len(data) > 99 else 3, color=INK, **dense)
    axes.plot(points, curve.p50, color=MEDIAN, **dense)
    axes.plot(points, curve.truth, "--", color=TRUTH, **dense)
    for axis, values in ((axes.xaxis, points), (axes.yaxis, _reach(curve, data))):
        is_log = spans_decades(values)
        scale(axis, padded(values, is_log), is_log)
    axes.set_xlabel(labelled(first.axis, first.axis_unit))
    axes.set_ylabel(labelled(first.quantity, first.unit, 28))
    return finish(axes, first.subject + " (no data)" * bool(first.blind))


def _by_site(results: Results, outputs: pd.DataFrame, close_up: bool) -> Panel:
    first, data = outputs.iloc[0], results.data_at(outputs)
    if close_up:
        levels = ["p05", "p50", "p95", "prior_p05", "prior_p95", "truth"]
        outputs = outputs.assign(**outputs[levels].sub(outputs.p50, axis=0))
        data = data.assign(value=data.value - data.p50)
    axes = named_rows(list(outputs.site), 3, row=0.24, right=0.3)
    rows, at = np.arange(len(outputs)), outputs.index.get_indexer(data.index) + 0.0
    axes.hlines(rows, outputs.prior_p05, outputs.prior_p95, PRIOR, lw=12)
    axes.hlines(rows, outputs.p05, outputs.p95, BAND, lw=12)
    axes.vlines(outputs.p50, rows - 0.35, rows + 0.35, MEDIAN, lw=1.5)
    axes.hlines(at + 0.15, data.value - data.error, data.value + data.error, INK, lw=0.8)
    axes.plot(data.value, at + 0.15, "o", ms=3.5, color=INK)
    axes.plot(outputs.truth, rows - 0.15, **TRUTH_MARK, mec="white", mew=0.5, ms=4.5)
    is_log = spans_decades(reach := _reach(outputs, data))
    scale(axes.xaxis, padded(reach, is_log, margin=0.1), is_log)
    has_sites = (outputs.site != outputs.quantity).any()
    axes.set_xlabel(labelled("minus the median" if close_up else "value", first.unit))
    return finish(axes, first.quantity + ": close-up" * close_up, show_title=has_sites)
