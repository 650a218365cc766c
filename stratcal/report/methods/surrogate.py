"""How well the polynomial surrogate stands in for the model, and what drives it."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from stratcal.report.content import Blocks, Key, Panel, Paragraph, Plate
from stratcal.report.drawing import rulers
from stratcal.report.drawing.colours import DISTINCT, GREY, MEDIAN, lithology_colours
from stratcal.report.drawing.panels import LETTER, finish, named_rows, new_axes, plain_log_ticks
from stratcal.report.drawing.scales import scale
from stratcal.report.view.results import WATER_DEPTH, Results, thinned
from stratcal.report.wording import capped, labelled, point, shortened, span

MOST_INPUTS, MOST_QUANTITIES, MOST_POINTS, MOST_EXAMPLES = 20, 9, 1000, 4
MOST_COLUMNS, FEW_POINTS = 12, 50
CONSTANT = 1e-4  # m or fraction: an output that varies less has nothing to fit
ROUNDING = 1e-7  # the same for a user's model, as a share of the output
REDUCED = DISTINCT[1]


def role(results: Results) -> Blocks:
    if not results.rests_on_first_surrogate:
        later = (
            "The chains take every draw from the full model"
            if results.by_chains
            else "Refinement then fitted it again where the calibration landed, in all parameters"
        )
        yield Paragraph(
            f"This is the first surrogate, of the whole prior. {later}, so the errors here do not "
            "describe the bands."
        )


def control_errors(results: Results) -> Blocks:
    fitted = _fitted(results)
    if not len(fitted):
        return
    colours = dict(zip(fitted.quantity.unique(), cycle(DISTINCT)))
    if results.is_own:
        colours = dict.fromkeys(colours, MEDIAN)
    if results.is_basin:
        colours = {"thickness": "#000000", "elevation": DISTINCT[2], WATER_DEPTH: DISTINCT[3]}
        colours |= lithology_colours(results["basin/lithology"])
    panels = []
    # A user's quantities may share a unit, or lack one, and still differ in size.
    kinds = list(fitted.groupby("quantity" if results.is_own else "unit", sort=False))
    for kind, outputs in kinds[:MOST_QUANTITIES]:
        unit, axes = _unit(results, outputs.unit.iloc[0]), new_axes(2.65, 2.4, left=0.85)
        for quantity, rows in outputs.groupby("quantity", sort=False):
            rows = thinned(rows, MOST_POINTS)
            size, colour = 3 if len(outputs) > FEW_POINTS else 6, colours[quantity]
            axes.plot(
                rows.spread, rows.rmse, "o", ms=size, mew=0, alpha=0.7, color=colour, clip_on=False
            )
        ends = 0, 1.05 * outputs[["spread", "rmse"]].to_numpy().max()
        axes.plot(ends, ends, color=GREY, ls="--", lw=0.8)
        axes.set(xlabel=labelled("spread before calibration", unit, 44))
        axes.set(ylabel=labelled("surrogate's RMS error", unit, 40))
        for axis in (axes.xaxis, axes.yaxis):
            scale(axis, ends)
        title = kind if results.is_own else "Fractions" if kind == "1" else "Lengths"
        panels.append(finish(axes, f"{title}: error" if results.is_own else title))
    others = "frozen" if results.freezes_others else "varying, which adds to it"
    yield Plate(
        "Error of the surrogate on runs that it has not seen",
        "Each dot is an output, and one on the diagonal is predicted no better than by its mean. "
        f"The median error is {(fitted.rmse / fitted.spread).median():.0%} of the spread (a "
        f"standard deviation), with any screened-out parameters {others}."
        + capped(MOST_QUANTITIES, len(kinds), "quantities"),
        panels,
        [Key(quantity, colours[quantity], "dot") for quantity in fitted.quantity.unique()]
        * (not results.is_own),
    )


def error_by_terms(results: Results) -> Blocks:
    fitted = _fitted(results).assign(on_map=lambda table: table.site == "")
    ranked = fitted.sort_values(["on_map", "blind", "spread"], ascending=[True, True, False])
    examples = ranked.drop_duplicates("unit").head(MOST_EXAMPLES)
    if len(examples) < 2:
        examples = ranked.head(2)
    if not len(examples):
        return
    thresholded = results.config["surrogate"]["fit"] == "thresholded"
    yield Plate(
        "Error of the surrogate against its number of terms",
        "The error on the control runs of each full degree, and of the highest degree cut down to "
        "the terms above each threshold of variance. Each output uses its lowest point."
        if thresholded
        else "The cross-validation error as terms are added, the most useful first. Where the "
        "curve turns flat or rises, further terms fit only noise.",
        [_trials(results, one, thresholded) for _, one in examples.iterrows()],
        [Key("full, by degree", MEDIAN, "dot"), Key("reduced, by threshold", REDUCED, "diamond")]
        * thresholded,
    )


def sobol_indices(results: Results) -> Blocks:
    fitted = _fitted(results)
    if not len(fitted):
        return
    place = np.where(fitted.site == "", " on the map", " at sites")
    columns = fitted.quantity + place
    if results.is_own:
        columns = fitted.subject if fitted.subject.nunique() <= MOST_COLUMNS else fitted.quantity
    groups = list(fitted.groupby(columns, sort=False))[:MOST_COLUMNS]
    total = results["surrogate/sobol_total"]
    means = np.transpose(
        [np.average(total[:, rows.column], axis=1, weights=rows.spread**2) for _, rows in groups]
    )
    leading = np.argsort(-means.max(axis=1), kind="stable")[:MOST_INPUTS]
    names = list(results["surrogate/input"][leading])
    labels = [shortened(name, 28) for name, _ in groups]
    slant = 0.7 * LETTER * max(map(len, labels)) + 0.1
    axes = named_rows(names, 0.6 * len(groups), top=slant, right=slant, bottom=0.35)
    shares = 100 * means[leading]
    axes.pcolormesh(*(np.arange(n + 1) - 0.5 for n in shares.T.shape), shares, cmap="Blues", vmin=0)
    for row, column in np.argwhere(shares >= 1):
        colour = "white" if shares[row, column] > 0.6 * shares.max() else "black"
        text = f"{shares[row, column]:.0f}"
        axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour)
    left, right, _, top = axes.box
    for column, label in enumerate(labels):
        middle = left + (right - left) * (column + 0.5) / len(labels)
        axes.beside.append(rulers.text(label, middle, top - 5, anchor="start", turn=45))
    axes.set(xticks=[], xlabel="total index (%)")
    yield Plate(
        "Sobol indices",
        "The share of the surrogate's variance in which each parameter has a part, averaged over "
        "each quantity's outputs by their variance. Interactions can take a column above 100%."
        + capped(MOST_INPUTS, len(total), "kept parameters")
        + capped(MOST_COLUMNS, columns.nunique(), "quantities"),
        [finish(axes, "Total Sobol indices by quantity", show_title=False)],
    )


def _fitted(results: Results) -> pd.DataFrame:
    outputs = results.outputs
    least = ROUNDING * outputs.prior_p50.abs() if results.is_own else CONSTANT
    varying = outputs[outputs.control_spread > least]
    short = {"control_rmse": "rmse", "control_spread": "spread"}
    return varying.astype({"column": int}).rename(columns=short)


def _unit(results: Results, unit: str) -> str:
    return "fraction" if unit == "1" and not results.is_own else unit


def _trials(results: Results, output: Any, thresholded: bool) -> Panel:
    terms, rmse = (results[f"surrogate/trial_{n}"][:, output.column] for n in ("terms", "rmse"))
    degrees, thresholds = results["surrogate/trial_degree"], results["surrogate/trial_threshold"]
    full = thresholds == 0
    axes = new_axes(3.3, 2.2, left=0.85)
    axes.plot(terms[full], rmse[full], "o-", ms=4, color=MEDIAN)
    axes.plot(terms[~full], rmse[~full], "D-", ms=4, color=REDUCED)
    for trial in range(terms.size * thresholded):
        label, lift = (
            (degrees[trial], 5) if full[trial] else (thresholds[trial], -9 * (1 + trial % 2))
        )
        at = terms[trial], rmse[trial]
        axes.annotate(f"{label:g}", at, (0, lift), textcoords="offset points", ha="center", size=7)
    axes.set(xscale="log", xlim=(0.7 * terms.min(), 1.6 * terms.max()), xlabel="number of terms")
    axes.margins(y=0.2)
    scale(axes.yaxis, (max(axes.get_ylim()[0], 0), axes.get_ylim()[1]))
    axes.set_ylabel(labelled("RMS error", _unit(results, output.unit)))
    plain_log_ticks(axes.xaxis)
    if results.is_own:
        place = [point(output.axis, output["to"], output.axis_unit)] if output.axis else []
        return finish(axes, ", ".join([output.subject, *place]))
    where = output.site or f"{output.x:g}, {output.y:g} km"
    when = span(output["from"], output["to"]) if results.is_basin else f"time {output['to']:g}"
    return finish(axes, f"{where}: {output.quantity}, {when}")
