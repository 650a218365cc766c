"""Where to drill next, and the maps of each decision."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import xarray as xr
from matplotlib.colors import Normalize

from stratcal.arrays import Floats
from stratcal.report.basin.maps import draw_map, grid_extent, name_sites, site_keys
from stratcal.report.content import Blocks, Key, Panel, Paragraph, Plate
from stratcal.report.drawing.colours import TRUTH
from stratcal.report.drawing.panels import finish
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count, measure, number, span

MOST_DRAWN = 3  # of the named decisions
MOST_TOLD = 20
# The best of many cells is partly luck, so it must stand well clear of no gain.
CLEAR_ERRORS = 2.5
LEAST_CUT = 0.01
LEAST_SD = 0.01  # m
LEVELS = {"p05": "Low (p05)", "p50": "Median", "p95": "High (p95)"}
BEST = Key("best place for a well", TRUTH, "diamond")


class Spot(NamedTuple):
    x: float
    y: float
    cut: float


def where_to_drill(results: Results) -> Blocks:
    if not (decisions := _decisions(results)):
        return
    first, *named = decisions
    for one in named[:MOST_TOLD]:
        yield Paragraph(f"“{one['name'].item()}”: {_advice(one)}", "lead")
    yield Paragraph(_advice(first), "plain" if named else "lead")
    yield Paragraph(
        "The new well is taken to measure each declared interval's thickness to "
        f"± {first.attrs['thickness_error_m']:g} m and its fractions to "
        f"± {first.attrs['fraction_error']:g}. Gains are estimated from "
        f"{count(first.attrs['members'], 'calibrated model')}, and leave out what the model cannot "
        "represent." + capped(MOST_TOLD, len(named), "decisions")
    )


def decision_maps(results: Results) -> Blocks:
    if not (decisions := _decisions(results)):
        return
    first, *named = decisions
    yield Plate(
        "Where one more well would help most",
        "The share of each prediction's standard deviation that one well in a cell is expected to "
        "remove. Cells of much the same colour are equally good."
        + capped(MOST_DRAWN, len(named), "named decisions"),
        [_worth(results, one, one["name"].item()) for one in named[:MOST_DRAWN]]
        + [_worth(results, first, "Mean total thickness")],
        site_keys(results) + [BEST] * any(map(_best, [first, *named[:MOST_DRAWN]])),
    )
    for one in named[:MOST_DRAWN]:
        panels = _percentiles(results, [one[level].values for level in LEVELS], _quantity(one))
        title = f"“{one['name'].item()}”: {_quantity(one)}, {_span(one)}"
        if np.isfinite(limit := one.threshold.item()):
            image = 100 * one.exceedance.values, grid_extent(results)
            axes = draw_map(results, image, "probability (%)", "Blues", Normalize(0, 100), 2.8)
            name_sites(axes, results)
            yield Plate(
                f"{title}: the chance of more than {limit:g} m",
                f"It is at least 90% on {_area(one, 0.9)} of the map, and at least 50% on "
                f"{_area(one, 0.5)}.",
                [finish(axes, f"More than {limit:g} m")],
                site_keys(results),
            )
        caption = "Percentiles of the calibrated models in each cell, on one scale."
        yield Plate(title, caption, panels, site_keys(results))


def whole_column(results: Results) -> Blocks:
    if "maps" not in results.tree.children:
        return
    maps = results.tree.children["maps"].to_dataset(inherit=False).isel(interval=-1)
    notes = {
        "thickness": "Each cell has its own percentiles: no one model is low or high everywhere.",
        "net_sand": f"Counted as net sand: {maps.attrs['net_sand']}.",
    }
    for name, note in notes.items():
        if f"{name}_p50" in maps:
            quantity = name.replace("_", " ")
            yield Plate(
                f"The whole column's {quantity}, {_span(maps)}",
                f"{note} results.nc has these maps for every declared interval.",
                _percentiles(results, [maps[f"{name}_{p}"].values for p in LEVELS], quantity),
                site_keys(results),
            )


def _decisions(results: Results) -> list[xr.Dataset]:
    """The whole column's mean thickness, and then those of the config."""
    if "decisions" not in results.tree.children:
        return []
    group = results.tree.children["decisions"].to_dataset(inherit=False)
    return [group.isel(decision=at) for at in range(group.sizes["decision"])]


def _best(one: xr.Dataset) -> Spot | None:
    cuts = one.well_worth.values
    j, i = np.unravel_index(np.nan_to_num(cuts, nan=-np.inf).argmax(), cuts.shape)
    is_clear = cuts[j, i] > max(CLEAR_ERRORS * one.well_worth_error.values[j, i], LEAST_CUT)
    if not is_clear or one.prediction_sd < LEAST_SD:
        return None
    return Spot(one.x.values[i], one.y.values[j], float(cuts[j, i]))


def _advice(one: xr.Dataset) -> str:
    site, sd = one.site.item(), one.prediction_sd.item()
    subject = (
        f"{_quantity(one)} at {site}" if site else f"mean {_quantity(one)} over the map"
    ) + f", {_span(one)}"
    low, median, high = (measure(one[f"prediction_{level}"].item(), "m") for level in LEVELS)
    if sd < LEAST_SD:
        return f"Every model gives {median} m for the {subject}, so a well would add nothing."
    now = f"That prediction is now {median} m, with a 90% band from {low} to {high} m."
    if not (best := _best(one)):
        return f"No place for a well would clearly cut the uncertainty of the {subject}. {now}"
    return (
        f"A well at {best.x:,g} km east, {best.y:,g} km north would tell most about the {subject}. "
        f"It is expected to cut the standard deviation by {best.cut:.0%}, from {number(sd, 2)} to "
        f"{number(sd * (1 - best.cut), 2)} m. {now}"
    )


def _worth(results: Results, one: xr.Dataset, title: str) -> Panel:
    cuts = 100 * one.well_worth.values
    scale = Normalize(0, max(10, np.nanmax(cuts)))  # or no gain at all would look like a pattern
    axes = draw_map(results, (cuts, grid_extent(results)), "expected cut (%)", "YlGn", scale, 2.8)
    name_sites(axes, results)
    if best := _best(one):
        axes.plot(best.x, best.y, "D", ms=7, mfc=TRUTH, mec="white", zorder=5)
    return finish(axes, title)


def _percentiles(results: Results, maps: list[Floats], quantity: str) -> list[Panel]:
    style = f"{quantity} (m)", "viridis", Normalize(0, max(float(np.nanmax(maps[-1])), 1))
    return [
        finish(draw_map(results, (values, grid_extent(results)), *style), f"{title}, {quantity}")
        for title, values in zip(LEVELS.values(), maps, strict=True)
    ]


def _area(one: xr.Dataset, probability: float) -> str:
    chances = one.exceedance.values
    share = np.mean(chances >= np.float32(probability), where=np.isfinite(chances))
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def _quantity(one: xr.Dataset) -> str:
    return one["quantity"].item().replace("_", " ")


def _span(one: xr.Dataset) -> str:
    return span(one["from"].item(), one["to"].item())


PARTS: list[Callable[[Results], Blocks]] = [where_to_drill, decision_maps, whole_column]
