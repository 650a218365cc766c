"""Real wells that were left out in turn, and the simpler ways to predict them."""

import pandas as pd

from stratcal.methods.interpolation import FEWEST_WELLS
from stratcal.report.content import Blocks, Key, Panel, Paragraph, Plate, Table
from stratcal.report.drawing.colours import BAND, GREY, MEDIAN, TRUTH
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.drawing.scales import padded, scale, spans_decades
from stratcal.report.validation.scores import MOST_PANELS
from stratcal.report.validation.trials import WHOLE, Trials
from stratcal.report.view.results import thinned
from stratcal.report.wording import ABSENT, capped, error_in, labelled, measure, number

MOST_WELLS, MOST_POINTS = 200, 500


def crossplots(trials: Trials) -> Blocks:
    if not trials.by_wells:
        return
    values = trials.values
    kinds = list(
        (values[values.whole] if values.whole.any() else values).groupby("label", sort=False)
    )
    yield Plate(
        "Predicted against observed" + WHOLE * bool(values.whole.any()),
        f"Each {trials.site} is predicted by a calibration that did not see it. The bands "
        "include the data's errors, so nine in ten should cross the diagonal."
        + capped(MOST_PANELS, len(kinds), "quantities", "validation.nc"),
        [_crossplot(label, thinned(rows, MOST_POINTS)) for label, rows in kinds[:MOST_PANELS]],
        [
            Key("median", MEDIAN, "dot"),
            Key("p05 to p95", BAND, "line"),
            Key("a band that misses", TRUTH, "line"),
        ],
    )


def rivals(trials: Trials) -> Blocks:
    if not trials.by_wells or trials.is_own:
        return
    if not len(rows := trials.with_rivals):
        yield Paragraph(
            f"A comparison with interpolation takes {FEWEST_WELLS} or more wells of a basin whose "
            "data span all of the model's ages."
        )
        return
    errors = "rmse", "others_mean_rmse", "spline_rmse", "kriging_rmse"
    yield Table(
        "The model against interpolation",
        "Root-mean-square errors over the whole column, when each well is predicted from the "
        "others by the model, their mean, a thin-plate spline or ordinary kriging. The interval "
        "score is a band's width plus 20 times any miss. Lower is better for both.",
        [
            *("Quantity", "Model", "Other wells' mean", "Spline", "Kriging"),
            *("Inside the model's band", "Inside kriging's"),
            *("Model's interval score", "Kriging's interval score"),
        ],
        [
            [
                row["label"].removesuffix(WHOLE),
                *(error_in(row[name], row["unit"]) for name in errors),
                *(f"{row[name]:.0f} of {row['count']}" for name in ("inside", "kriging_inside")),
                *(error_in(row[f"{by}interval_score"], row["unit"]) for by in ("", "kriging_")),
            ]
            for row in rows.to_dict("records")
        ],
        text_columns=1,
        main_column=1,
    )


def by_well(trials: Trials) -> Blocks:
    if not trials.by_wells:
        return
    values, rows = trials.values, []
    totals = values[values.label == f"thickness{WHOLE}"].drop_duplicates("trial").set_index("trial")
    for trial, own in list(values.groupby("trial"))[:MOST_WELLS]:
        crps, before = ((own[name] / own.spread).mean() for name in ("crps", "prior_crps"))
        row = [trials.trials.name[trial], f"{own.inside.sum():,} of {len(own):,}"]
        row += [number(crps, 2), number(before, 2)]
        if trial in totals.index:
            one = totals.loc[trial]
            observed, median, low, high = (
                measure(one[n], "m") for n in ("truth", "p50", "p05", "p95")
            )
            row += [observed, median, f"{low} to {high}", "yes" if one.inside else "NO"]
        elif len(totals):
            row += [ABSENT] * 4
        rows.append(row)
    yield Table(
        f"Each {trials.site}, when left out",
        f"The first columns count all of a {trials.site}'s values. One whose CRPS is above the "
        "prior's disagrees with the others, or has something that the model lacks."
        + capped(MOST_WELLS, values.trial.nunique(), f"{trials.site}s", "validation.nc"),
        [trials.site.capitalize(), "Values inside their bands", "CRPS", "Prior's CRPS"]
        + ["Total thickness (m)", "Predicted (m)", "Band (m)", "Inside"] * bool(len(totals)),
        rows,
        text_columns=1,
    )


def _crossplot(label: str, values: pd.DataFrame) -> Panel:
    shown = values[["truth", "p05", "p95"]].to_numpy()
    is_log = spans_decades(shown)
    ends, axes = padded(shown, is_log), new_axes(2.55, 2.4, left=0.85)
    axes.plot(ends, ends, color=GREY, lw=0.8)
    colours = [BAND if inside else TRUTH for inside in values.inside]
    axes.vlines(values.truth, values.p05, values.p95, colours, lw=1.5)
    axes.plot(values.truth, values.p50, "o", ms=4, color=MEDIAN)
    for axis, name in ((axes.xaxis, "observed"), (axes.yaxis, "predicted")):
        scale(axis, ends, is_log)
        axis.set_label_text(labelled(name, values.unit.iloc[0]))
    return finish(axes, label.removesuffix(WHOLE) + ", left out")
