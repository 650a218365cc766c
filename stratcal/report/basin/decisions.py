"""The maps of each decision."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.colors import Normalize

from stratcal.arrays import Floats
from stratcal.report.basin.maps import draw_map, grid_extent, name_sites, site_keys
from stratcal.report.basin.well_advice import (
    LEVELS,
    best_spot,
    decisions_of,
    quantity_of,
    span_of,
    where_to_drill,
)
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import TRUTH
from stratcal.report.drawing.panels import finish
from stratcal.report.view.results import Results
from stratcal.report.wording import capped

MOST_DRAWN = 3  # of the named decisions
BEST = Key("best place for a well", TRUTH, "diamond")


def decision_maps(results: Results) -> Blocks:
    if not (decisions := decisions_of(results)):
        return
    first, *named = decisions
    yield Plate(
        "Where one more well would help most",
        "The share of each prediction's standard deviation that one well in a cell is expected to "
        "remove. Cells of much the same colour are equally good."
        + capped(MOST_DRAWN, len(named), "named decisions"),
        [_worth(results, one, one["name"].item()) for one in named[:MOST_DRAWN]]
        + [_worth(results, first, "Mean total thickness")],
        site_keys(results) + [BEST] * any(map(best_spot, [first, *named[:MOST_DRAWN]])),
    )
    for one in named[:MOST_DRAWN]:
        panels = _percentiles(results, [one[level].values for level in LEVELS], quantity_of(one))
        title = f"“{one['name'].item()}”: {quantity_of(one)}, {span_of(one)}"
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
                f"The whole column's {quantity}, {span_of(maps)}",
                f"{note} results.nc has these maps for every declared interval.",
                _percentiles(results, [maps[f"{name}_{p}"].values for p in LEVELS], quantity),
                site_keys(results),
            )


def _worth(results: Results, one: xr.Dataset, title: str) -> Panel:
    cuts = 100 * one.well_worth.values
    scale = Normalize(0, max(10, np.nanmax(cuts)))  # or no gain at all would look like a pattern
    axes = draw_map(results, (cuts, grid_extent(results)), "expected cut (%)", "YlGn", scale, 2.8)
    name_sites(axes, results)
    if best := best_spot(one):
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


PARTS: list[Callable[[Results], Blocks]] = [where_to_drill, decision_maps, whole_column]
