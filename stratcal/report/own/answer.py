"""The answer: what was fitted to what, the estimates, and the predictions."""

import numpy as np
import pandas as pd

from stratcal.report.content import Blocks, Paragraph, Table
from stratcal.report.methods.verdict import source_of_bands
from stratcal.report.view.priors import best_known, prior_in_words
from stratcal.report.view.results import Results
from stratcal.report.wording import band_figures, count, number, point, some, unit_name

MOST_NAMED, MOST_ESTIMATES, MOST_PREDICTIONS, POINTS = 4, 20, 24, 4


def overview(results: Results) -> Blocks:
    datasets = [
        f"“{name}” ({count(len(data), 'value')}"
        + f" at {data.site.nunique():,} sites" * (data.site.nunique() > 1)
        + ")"
        for name, data in results.data.groupby("dataset", sort=False)
    ]
    yield Paragraph(
        f"A model with {count(len(results.parameters), 'uncertain parameter')} was fitted to "
        f"{some(datasets, MOST_NAMED)}. {source_of_bands(results)}"
        + " This is a synthetic test, so the truth is known."
        * results.has_truth,
        "lead",
    )
    if remarks := results.tree.attrs["remarks"]:
        yield Paragraph(remarks)


def estimates(results: Results) -> Blocks:
    rows, total = [], len(results.calibrated)
    for one in best_known(results, MOST_ESTIMATES).itertuples():
        low, median, high, truth = band_figures(one.p05, one.p50, one.p95, one.truth)
        narrowed = f"{number(one.narrowing, 2)}-fold" if np.isfinite(one.narrowing) else "collapsed"
        row = [one.label, unit_name(one.unit), median, f"{low} to {high}", narrowed]
        rows.append(row + [truth] * results.has_truth + [prior_in_words(one.prior)])
    yield Table(
        "Estimates",
        "The estimate is the median. “Narrowed” is the width of the prior's 90% range over this "
        "one's, in logarithms for a log prior: near 1, the data did not narrow it."
        + f" These are the {MOST_ESTIMATES} most narrowed of {total:,}; see Parameters for more."
        * (total > MOST_ESTIMATES),
        ["Parameter", "Unit", "Estimate", "90% range", "Narrowed"]
        + ["Truth"] * results.has_truth
        + ["Prior"],
        rows,
        text_columns=2,
        main_column=2,
    )


def predictions(results: Results) -> Blocks:
    unseen = _unseen(results)
    if not len(unseen):
        yield Paragraph(
            "Every output has data. To predict more, add sites, points or quantities under "
            "[model.outputs]."
        )
        return
    shown, rows, last = _chosen(results, unseen), [], None
    has_axis = bool((shown.axis != "").any())
    for one in shown.itertuples():
        low, median, high, truth = band_figures(one.p05, one.p50, one.p95, one.truth)
        before = " to ".join(band_figures(one.prior_p05, one.prior_p50, one.prior_p95)[::2])
        name = [one.subject, unit_name(one.unit)] if one.subject != last else ["", ""]
        at = [point(one.axis, one.to, one.axis_unit) if one.axis else ""] * has_axis
        figures = [median, f"{low} to {high}", *[truth] * results.has_truth, before]
        rows.append([*name, *at, *figures])
        last = one.subject
    yield Table(
        "Predictions where there are no data",
        "The ranges are of the model's value. They leave out the noise of a new measurement, and "
        "whatever the model cannot represent."
        + f" These are {len(shown)} of {len(unseen):,}; predictions.csv has them all."
        * (len(shown) < len(unseen)),
        ["Output", "Unit", *["At"] * has_axis, "Median", "90% range"]
        + ["Truth"] * results.has_truth
        + ["Before calibration"],
        rows,
        text_columns=2 + has_axis,
        main_column=2 + has_axis,
    )


def coverage(results: Results) -> Blocks:
    unseen = _unseen(results)
    if results.has_truth and len(tested := unseen[unseen.p95 > unseen.p05]):
        inside = tested.truth.between(tested.p05, tested.p95)
        yield Paragraph(
            f"The 90% ranges hold {inside.sum():,} of the {count(len(tested), 'true value')} "
            "without data. One truth is a small sample: its values miss together, so even sound "
            "ranges can score far from 90%."
        )


def _unseen(results: Results) -> pd.DataFrame:
    return results.outputs.drop(results.data.index)


def _chosen(results: Results, unseen: pd.DataFrame) -> pd.DataFrame:
    """A few points of each series, past its last datum if any are. Quantities take turns."""
    key = ["quantity", "site"]
    last = unseen.join(results.data.groupby(key)["to"].max().rename("last"), on=key)["last"]
    is_ahead = ~(unseen["to"] < last)
    ahead = unseen[is_ahead] if is_ahead.any() else unseen
    series = ahead.groupby(key, sort=False)
    points = np.clip(MOST_PREDICTIONS // series.ngroups, 1, POINTS)
    size, place = series["to"].transform("size"), series.cumcount()
    spaced = ahead[(place + 1) * points // size > place * points // size]
    spaced = spaced.sort_values("blind", ascending=False, kind="stable")
    turns = spaced.groupby("quantity").cumcount().sort_values(kind="stable")
    shown = spaced.loc[turns.index[:MOST_PREDICTIONS]].sort_index()
    return shown.sort_values("blind", ascending=False, kind="stable")
