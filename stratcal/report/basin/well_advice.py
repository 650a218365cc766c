"""Where to drill next, in words."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from stratcal.report.content import Blocks, Paragraph
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count, measure, number, span

MOST_TOLD = 20
# The best of many cells is partly luck, so it must stand well clear of no gain.
CLEAR_ERRORS = 2.5
LEAST_CUT = 0.01
LEAST_SD = 0.01  # m
LEVELS = {"p05": "Low (p05)", "p50": "Median", "p95": "High (p95)"}


class Spot(NamedTuple):
    x: float
    y: float
    cut: float


def where_to_drill(results: Results) -> Blocks:
    if not (decisions := decisions_of(results)):
        return
    first, *named = decisions
    for one in named[:MOST_TOLD]:
        yield Paragraph(f"“{one['name'].item()}”: {_advice(results, one)}", "lead")
    yield Paragraph(_advice(results, first), "plain" if named else "lead")
    yield Paragraph(
        "The new well is taken to measure each declared interval's thickness to "
        f"± {first.attrs['thickness_error_m']:g} m and its fractions to "
        f"± {first.attrs['fraction_error']:g}. Gains are estimated from "
        f"{count(first.attrs['members'], 'calibrated model')}, and leave out what the model cannot "
        "represent." + capped(MOST_TOLD, len(named), "decisions")
    )


def decisions_of(results: Results) -> list[xr.Dataset]:
    """The whole column's mean thickness, and then those of the config."""
    if "decisions" not in results.tree.children:
        return []
    group = results.tree.children["decisions"].to_dataset(inherit=False)
    return [group.isel(decision=at) for at in range(group.sizes["decision"])]


def best_spot(one: xr.Dataset) -> Spot | None:
    return _spot(one, int(np.nan_to_num(one.well_worth.values, nan=-np.inf).argmax()))


def _spot(one: xr.Dataset, cell: int) -> Spot | None:
    """None unless a well in the cell would clearly help."""
    cuts = one.well_worth.values
    j, i = np.unravel_index(cell, cuts.shape)
    is_clear = cuts[j, i] > max(CLEAR_ERRORS * one.well_worth_error.values[j, i], LEAST_CUT)
    if not is_clear or one.prediction_sd < LEAST_SD:
        return None
    return Spot(one.x.values[i], one.y.values[j], float(cuts[j, i]))


def _advice(results: Results, one: xr.Dataset) -> str:
    site, sd = one.site.item(), one.prediction_sd.item()
    subject = (
        f"{quantity_of(one)} at {site}" if site else f"mean {quantity_of(one)} over the map"
    ) + f", {span_of(one)}"
    low, median, high = (measure(one[f"prediction_{level}"].item(), "m") for level in LEVELS)
    if sd < LEAST_SD:
        return f"Every model gives {median} m for the {subject}, so a well would add nothing."
    now = f"That prediction is now {median} m, with a 90% band from {low} to {high} m."
    if not (best := best_spot(one)):
        return f"No place for a well would clearly cut the uncertainty of the {subject}. {now}"
    return (
        f"A well at {best.x:,g} km east, {best.y:,g} km north would tell most about the {subject}. "
        f"It is expected to cut the standard deviation by {best.cut:.0%}, from {number(sd, 2)} to "
        f"{number(sd * (1 - best.cut), 2)} m. {_at_site(results, one, best) if site else ''}{now}"
    )


def _at_site(results: Results, one: xr.Dataset, best: Spot) -> str:
    site = results.sites.set_index("site").loc[name := one.site.item()]
    cells, weights = results.grid.weights(site.x, site.y)
    if (here := _spot(one, cells[weights.argmax()])) == best:
        return f"That is the cell of {name} itself. "
    if not here:
        return f"A well in the cell of {name} itself would not clearly cut it. "
    left = number(one.prediction_sd.item() * (1 - here.cut), 2)
    return f"A well in the cell of {name} itself would cut it by {here.cut:.0%}, to {left} m. "


def quantity_of(one: xr.Dataset) -> str:
    return one["quantity"].item().replace("_", " ")


def span_of(one: xr.Dataset) -> str:
    return span(one["from"].item(), one["to"].item())
