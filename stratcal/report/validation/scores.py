"""Coverage, ranks and scores by quantity."""

import numpy as np

from stratcal.report.content import Blocks, Key, Plate, Table
from stratcal.report.drawing.colours import BAND, GREY, INK, MEDIAN, PRIOR, TRUTH
from stratcal.report.drawing.panels import finish, named_rows, new_axes
from stratcal.report.validation.trials import HOLD, MOST_ROWS, NOMINAL, WEAK, Trials
from stratcal.report.wording import capped, error_in, number

BINS, FEW_BINS, ENOUGH_VALUES = 10, 5, 50
MOST_PANELS = 16


def summary_table(trials: Trials) -> Table:
    return Table(
        "The bands by quantity",
        "Bands hold if the share inside is as near to 90% as chance allows; a trial's values miss "
        "together, so chance allows more than their count suggests. CRPS is the error of the whole "
        "predicted distribution, here over the prior's spread. RMSE is that of the median."
        + f" Of {len(trials.rows):,} rows, these stray farthest; validation.nc has them all."
        * (len(trials.rows) > MOST_ROWS),
        ["Quantity", "Bands", "Inside", "Share", "Chance", "CRPS", "Prior's", "RMSE"],
        [
            [
                row["label"],
                "may hold" if row["verdict"] == HOLD and row["margin"] > WEAK else row["verdict"],
                f"{row['inside']:,} of {row['count']:,}",
                f"{row['coverage']:.0%}",
                f"±{row['margin']:.0%}",
                number(row["crps"], 2),
                number(row["prior_crps"], 2),
                error_in(row.get("rmse", np.nan), row["unit"]),
            ]
            for row in trials.shown_rows.to_dict("records")
        ],
        text_columns=2,
        main_column=3,
    )


def summary(trials: Trials) -> Blocks:
    yield summary_table(trials)


def coverage(trials: Trials) -> Blocks:
    rows = trials.shown_rows
    axes, places = named_rows(list(rows.label), 5, row=0.26, top=0.1), np.arange(len(rows))
    axes.barh(places, 200 * rows.margin, 0.7, 100 * (NOMINAL - rows.margin), color=PRIOR)
    axes.axvline(100 * NOMINAL, color=INK, lw=0.9)
    colours = np.where(rows.verdict == HOLD, MEDIAN, TRUTH)
    axes.scatter(100 * rows.coverage, places, 30, colours, zorder=3, clip_on=False)
    lowest = min(50, 100 * rows.coverage.min() - 5)
    axes.set(xlim=(max(lowest, 0), 100), xlabel="values inside their 90% bands (%)")
    yield Plate(
        "Coverage by quantity",
        "A dot left of its grey bar means bands that are too narrow, and one right of it too wide.",
        [finish(axes, "Coverage by quantity", show_title=False)],
        [
            Key("within chance", MEDIAN, "dot"),
            *[Key("beyond chance", TRUTH, "dot")] * bool((rows.verdict != HOLD).any()),
            Key("what sound bands could give by chance", PRIOR),
        ],
    )


def ranks(trials: Trials) -> Blocks:
    kinds, panels = list(trials.values.groupby("label", sort=False)), []
    for label, values in kinds[:MOST_PANELS]:
        bins = BINS if len(values) >= ENOUGH_VALUES else FEW_BINS
        counts, edges = np.histogram(100 * values["rank"], bins, (0, 100))
        axes = new_axes(2.05, 1.3, left=0.55, right=0.15)
        axes.bar(edges[:-1], counts, np.diff(edges), align="edge", color=BAND, ec="white")
        axes.axhline(len(values) / bins, color=INK, ls="--", lw=0.9)
        axes.set(xlim=(0, 100), xlabel="members below the value (%)", ylabel="values")
        axes.locator_params("y", nbins=4, integer=True)
        panels.append(finish(axes, label))
    yield Plate(
        "Rank histograms",
        "Where each unseen value fell among the calibrated models. Sound bands give a flat "
        "histogram, narrow ones a U, wide ones a hump, and a bias a slope. With few trials, "
        "expect it to be ragged." + capped(MOST_PANELS, len(kinds), "quantities", "validation.nc"),
        panels,
        [Key("flat", INK, "dashes")],
    )


def scores(trials: Trials) -> Blocks:
    rows = trials.shown_rows
    axes = named_rows(list(rows.label), 5, row=0.3, top=0.1, right=1)
    places = np.arange(len(rows))
    axes.barh(places, rows.prior_crps, 0.8, color=PRIOR, ec=GREY, lw=0.4)
    axes.barh(places, rows.crps, 0.4, color=MEDIAN)
    for place, row in enumerate(rows.itertuples()):
        words = f"{abs(row.gain):.0%} {'lower' if row.gain >= 0 else 'higher'}"
        end = max(row.crps, row.prior_crps), place
        axes.annotate(words, end, (4, 0), textcoords="offset points", va="center", size=8)
    axes.set_xlabel("mean CRPS over the prior's spread (no unit)")
    yield Plate(
        "Error against the prior's",
        "The continuous ranked probability score (CRPS) is lowest for predictions that are both "
        "sharp and honest. Where the blue bar is as long as the grey, the data taught nothing.",
        [finish(axes, "CRPS by quantity", show_title=False)],
        [Key("calibrated", MEDIAN), Key("before calibration", PRIOR)],
    )
