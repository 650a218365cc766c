"""What the calibration learnt about the parameters that it adjusted."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from stratcal.methods import scores
from stratcal.report.content import Blocks, Key, Panel, Plate, Table
from stratcal.report.drawing.colours import (
    BAND,
    GREY,
    INK,
    MEDIAN,
    PRIOR,
    TRUTH,
    process_colours,
    process_keys,
    truth_keys,
)
from stratcal.report.drawing.panels import TRUTH_MARK, finish, named_rows, new_axes
from stratcal.report.drawing.scales import scale
from stratcal.report.view.priors import best_known, bin_edges, in_prior, prior_in_words
from stratcal.report.view.results import Results
from stratcal.report.wording import (
    band_figures,
    capped,
    labelled,
    listing,
    shortened,
    span,
    unit_name,
)

MOST_BOXES, MOST_ROWS = 60, 500
HISTOGRAMS, OWN_HISTOGRAMS = 4, 12
TRADE_OFF = "Where parameters trade off, a model made of their medians need not fit the data."
CLOSE_UPS = " Values in a small part of the prior are shown close up, and log priors on log axes."


def leading(results: Results, most: int) -> pd.DataFrame:
    """By screening's ranks or, without them, by how much they narrowed."""
    return results.calibrated.head(most) if results.has_surrogate else best_known(results, most)


def left_out(results: Results, most: int) -> str:
    order = "influential" if results.has_surrogate else "narrowed"
    total = len(results.calibrated)
    return f" These are the {most} most {order} of {total:,} parameters." * (total > most)


def box_plots(results: Results) -> Blocks:
    kept = leading(results, MOST_BOXES)
    low, first, median, third, high, truth = np.transpose(
        [
            in_prior(results, at, [*np.percentile(results.members(at), (5, 25, 50, 75, 95)), true])
            for at, true in kept.truth.items()
        ]
    )
    axes, rows = named_rows(list(kept.label), 4.6, top=0.1), np.arange(len(kept))
    axes.axvspan(25, 75, color=PRIOR, lw=0, alpha=0.7)
    axes.hlines(rows, low, high, GREY, lw=1)
    axes.hlines(rows, first, third, process_colours(kept.process), lw=8)
    axes.vlines(median, rows - 0.4, rows + 0.4, INK, lw=1.5)
    axes.plot(truth, rows, **TRUTH_MARK, mec="white", ms=6)
    axes.set(xlim=(-1, 101), xticks=range(0, 101, 25), xlabel="percentile of the prior (%)")
    yield Plate(
        "Calibrated parameters, scaled to their priors",
        "Boxes span the quartiles, and whiskers p05 to p95. A box that fills the grey stripe has "
        "learnt nothing from the data, and one pressed against an end suggests too tight a prior."
        + left_out(results, MOST_BOXES),
        [finish(axes, "Box plots of the calibrated parameters", show_title=False)],
        [
            *process_keys(kept.process),
            Key("quartiles of the prior", PRIOR),
            *truth_keys(results.has_truth),
        ],
    )


def histograms(results: Results) -> Blocks:
    most = OWN_HISTOGRAMS if results.is_own else HISTOGRAMS
    yield Plate(
        "The leading parameters" if results.has_surrogate else "The best-known parameters",
        "Bars count the calibrated models. The grey shape is what the prior alone would give."
        + CLOSE_UPS,
        [_histogram(results, one) for one in leading(results, most).itertuples()],
        [
            Key("calibrated", BAND),
            Key("prior", PRIOR),
            Key("median", MEDIAN, "line"),
            Key("quartiles", MEDIAN, "dashes"),
            *[Key("truth", TRUTH, "line")] * results.has_truth,
        ],
    )


def parameter_table(results: Results) -> Blocks:
    rows = []
    for one in results.calibrated.head(MOST_ROWS).itertuples():
        values = [*scores.bands(results.members(one.Index))]
        values += [one.truth] * results.has_truth
        words = [one.label, one.process, unit_name(one.unit), prior_in_words(one.prior)]
        rows.append([*words, *band_figures(*values)])
    ages = (
        [f"age{n} is {span(*ends)}" for n, ends in enumerate(pairwise(results.ages), 1)]
        if results.is_basin
        else []
    )
    names_ages = results.calibrated.label.str.contains(r"_age\d").any()
    yield Table(
        "The calibrated parameters",
        "The most influential come first. " * results.has_surrogate
        + TRADE_OFF
        + (f" In names, {listing(ages)}." if ages and names_ages else "")
        + capped(MOST_ROWS, len(results.calibrated), "parameters"),
        [
            "Parameter",
            "Group" if results.is_own else "Process",
            "Unit",
            "Prior",
            "p05",
            "p50",
            "p95",
        ]
        + ["Truth"] * results.has_truth,
        rows,
        text_columns=4,
        main_column=5,
    )


def _histogram(results: Results, parameter: Any) -> Panel:
    members = results.members(parameter.Index)
    edges = bin_edges(results, parameter.Index, members)
    axes = new_axes(1.95, 1.7, left=0.5, right=0.3, top=0.1, bottom=0.6)
    prior = np.diff(in_prior(results, parameter.Index, edges))
    axes.stairs(prior, edges, fill=True, color=PRIOR)
    axes.stairs(100 * np.histogram(members, edges)[0] / members.size, edges, fill=True, color=BAND)
    axes.stairs(prior, edges, color=GREY, lw=0.6)
    for value, style in zip(np.percentile(members, (25, 50, 75)), ("--", "-", "--"), strict=True):
        axes.axvline(value, color=MEDIAN, ls=style, lw=1)
    if results.has_truth:
        axes.axvline(parameter.truth, color=TRUTH, lw=2)
    unit = labelled("", parameter.unit).strip()
    axes.set_xlabel(f"{shortened(parameter.label)}\n{unit}", size=8)
    axes.set_ylabel("models (%)")
    axes.locator_params("y", nbins=4)
    scale(axes.xaxis, (edges[0], edges[-1]), parameter.is_log, ticks=3)
    return finish(axes, parameter.label, show_title=False)
