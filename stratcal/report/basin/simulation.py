"""`simulation.html`: one run of a basin, beside any data."""

from collections.abc import Callable

import numpy as np

from stratcal.report.basin.cube import Cube
from stratcal.report.basin.facies_maps import facies_maps
from stratcal.report.basin.fit import map_fit_panels
from stratcal.report.basin.maps import draw_map, grid_extent, site_keys
from stratcal.report.basin.sections import cross_sections
from stratcal.report.basin.setting import setting
from stratcal.report.basin.well_columns import well_columns
from stratcal.report.basin.wheeler import wheeler_diagrams
from stratcal.report.content import Blocks, Paragraph, Plate, Table
from stratcal.report.drawing.panels import finish
from stratcal.report.view.results import Results, beyond
from stratcal.report.wording import error_in, span


def overview(results: Results) -> Blocks:
    members, shown = results.tree.sizes["member"], results.tree["basin"].attrs["member"] + 1
    total = Cube.of(results).below_top[0]
    yield Paragraph(
        f"{f'Member {shown} of {members:,}' if members > 1 else 'This run'} lays down "
        f"{np.nanmean(total):,.0f} m on average from {span(results.ages[0], results.ages[-1])}, "
        f"and {np.nanmax(total):,.0f} m at most.",
        "lead",
    )
    rows = []
    for (name, quantity), data in results.data.groupby(["dataset", "quantity"], sort=False):
        if data.value.notna().all():
            off = beyond(data, data.modelled)
            sizes = off.mean(), np.sqrt(np.mean(off**2)), data.error.mean()
            errors = (error_in(size, data.unit.iloc[0]) for size in sizes)
            rows.append([name, quantity, f"{len(data):,}", *errors])
    if rows:
        header = "Data set", "Quantity", "Data", "Mean", "RMS", "Stated error"
        yield Table("Misfit", "Modelled minus observed; none inside a range.", header, rows, 2)


def final_maps(results: Results) -> Blocks:
    cube = Cube.of(results)
    maps = {"Total thickness": (cube.below_top[0], "thickness (m)", "viridis")}
    if results.sands:
        maps["Net sand"] = cube.net(results, results.sands), "net sand (m)", "YlOrBr"
    maps[f"Elevation at {results.ages[-1]:g} Ma"] = cube.elevation, "elevation (m)", "cividis"
    yield Plate(
        "What the run leaves",
        f"Counted as net sand: {', '.join(results.sands) or 'nothing'}.",
        [
            finish(draw_map(results, (values, grid_extent(results)), label, colours), title)
            for title, (values, label, colours) in maps.items()
        ],
        site_keys(results),
    )


def map_fits(results: Results) -> Blocks:
    data = results.data.dropna(subset="value")
    for name, points in data[data.site == ""].groupby("dataset", sort=False):
        panels = map_fit_panels(results, points, points.modelled, "Modelled")
        caption = "The first two share a scale."
        yield Plate(f"Fit to the map “{name}”", caption, panels, site_keys(results))


CHAPTERS: dict[str, list[Callable[[Results], Blocks]]] = {
    "Summary": [overview, final_maps],
    "The basin": [setting, cross_sections, wheeler_diagrams, facies_maps],
    "Wells and data": [well_columns, map_fits],
}
