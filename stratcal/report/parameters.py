"""What the calibration learnt about the parameters that it adjusted."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from stratcal.arrays import Floats
from stratcal.report.colours import (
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
from stratcal.report.content import Blocks, Key, Panel, Plate, Table
from stratcal.report.drawing import TRUTH_MARK, finish, named_rows, new_axes
from stratcal.report.view import Results
from stratcal.report.wording import capped, listing, number, shortened, span, unit_name

MOST_BOXES = 60
HISTOGRAMS = 4


def box_plots(results: Results) -> Blocks:
    kept = results.calibrated.head(MOST_BOXES)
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
        + capped(MOST_BOXES, len(results.calibrated), "parameters", "the table below"),
        [finish(axes, "Box plots of the calibrated parameters", show_title=False)],
        [
            *process_keys(kept.process),
            Key("quartiles of the prior", PRIOR),
            *truth_keys(results.has_truth),
        ],
    )


def histograms(results: Results) -> Blocks:
    leading = results.calibrated
    if not results.has_surrogate:  # nothing ranks them but how much they narrowed
        widths = [in_prior(results, at, results.members(at)).std() for at in leading.index]
        leading = leading.iloc[np.argsort(widths, kind="stable")]
    yield Plate(
        "The leading parameters" if results.has_surrogate else "The best-known parameters",
        "Bars count the calibrated models. The grey shape is what the prior alone would give.",
        [_histogram(results, one) for one in leading.head(HISTOGRAMS).itertuples()],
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
    for one in results.calibrated.itertuples():
        values = [*np.percentile(results.members(one.Index), (5, 50, 95))]
        values += [one.truth] * results.has_truth
        words = [one.label, one.process, unit_name(one.unit), prior_in_words(one.prior)]
        rows.append([*words, *map(number, values)])
    ages = (
        [f"age{n} is {span(*ends)}" for n, ends in enumerate(pairwise(results.ages), 1)]
        if results.is_basin
        else []
    )
    names_ages = results.calibrated.label.str.contains(r"_age\d").any()
    yield Table(
        "The calibrated parameters",
        "The most influential come first. "
        * results.has_surrogate
        + "Parameters trade off against each other, so a model made of these medians need not fit "
        "the data." + (f" In names, {listing(ages)}." if ages and names_ages else ""),
        ["Parameter", "Process", "Unit", "Prior", "p05", "p50", "p95"]
        + ["Truth"] * results.has_truth,
        rows,
        text_columns=4,
        main_column=5,
    )


def in_prior(results: Results, parameter: int, values: Floats | list[float]) -> Floats:
    """The prior's cumulative probability, in percent, which serves unbounded priors too."""
    return 100 * np.interp(values, *prior_curve(results, parameter))


def prior_curve(results: Results, parameter: int) -> tuple[Floats, Floats]:
    """Values and their cumulative probabilities, out to the prior's ends where it has any."""
    low, high = results.parameters.loc[parameter, ["low", "high"]]
    values = np.r_[low, results["parameters/prior_quantile"][:, parameter], high]
    finite = np.isfinite(values)
    return values[finite], np.r_[0, results["parameters/probability"], 1][finite]


def _histogram(results: Results, parameter: Any) -> Panel:
    members = results.members(parameter.Index)
    reach = np.r_[members, prior_curve(results, parameter.Index)[0]]
    edges = np.linspace(reach.min(), reach.max(), 25)
    axes = new_axes(1.95, 1.7, left=0.5, right=0.3, top=0.1, bottom=0.6)
    prior = np.diff(in_prior(results, parameter.Index, edges))
    axes.stairs(prior, edges, fill=True, color=PRIOR)
    axes.stairs(100 * np.histogram(members, edges)[0] / members.size, edges, fill=True, color=BAND)
    axes.stairs(prior, edges, color=GREY, lw=0.6)
    for value, style in zip(np.percentile(members, (25, 50, 75)), ("--", "-", "--"), strict=True):
        axes.axvline(value, color=MEDIAN, ls=style, lw=1)
    if results.has_truth:
        axes.axvline(parameter.truth, color=TRUTH, lw=2)
    axes.set_xlabel(f"{shortened(parameter.label)}\n({unit_name(parameter.unit)})", size=8)
    axes.set_ylabel("models (%)")
    axes.locator_params(nbins=4)
    return finish(axes, parameter.label, show_title=False)


def prior_in_words(prior: str) -> str:
    ((kind, given),) = (item for item in json.loads(prior).items() if item[0] != "name")
    if isinstance(given, dict):
        numbers = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in given.items())
    else:
        numbers = f"{given[0]:g} to {given[1]:g}"
    return f"{kind.replace('log_', 'log-').replace('_', ' ')}, {numbers}"
