"""`check.html`: a basin's inputs as they lie on the grid, before any run."""

from collections.abc import Callable
from itertools import cycle, groupby

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize

from stratcal.arrays import Floats
from stratcal.report.basin.maps import draw_map, grid_extent, name_sites, on_lattice, site_keys
from stratcal.report.basin.setting import first_surface, sea_level, setting_keys
from stratcal.report.content import Blocks, Key, Panel, Paragraph, Plate, Table
from stratcal.report.drawing.colours import DISTINCT
from stratcal.report.drawing.panels import finish
from stratcal.report.view.results import Results
from stratcal.report.wording import capped, count, number, span

MOST_MAPS, MOST_SITES = 12, 500
PALE = LinearSegmentedColormap.from_list("pale", ["#9aa3ad", "#f4f5f7"])
RATES = {
    "subsidence": ("m/My", "cividis_r", "Positive is down. It includes subsidence_factor."),
    "uplift": ("m/My", "Oranges", "Positive is up."),
    "rain": ("mm/yr", "Blues", "What runs off."),
}


def layout(results: Results) -> Blocks:
    grid = results.grid
    yield Paragraph(
        f"{grid.shape[1]} by {grid.shape[0]} cells of {grid.dx:g} km, with "
        f"{count(grid.inside.sum(), 'cell')} in the basin. North is up. Whatever has a prior is "
        f"drawn at {'the truth' if 'truth' in results.config else 'its median'}.",
        "lead",
    )
    if remarks := results.tree.attrs["remarks"].strip():
        yield Paragraph(remarks, "note")
    yield Plate(
        "The first surface, the wells and sea level",
        "Blues are under the sea when the model starts, and browns are land.",
        [first_surface(results, 4.7), sea_level(results)],
        setting_keys(results),
    )


def rates(results: Results) -> Blocks:
    for name, (unit, colours, note) in RATES.items():
        maps = results[f"basin/{name}"]
        if name == "subsidence" or np.nan_to_num(maps).any():
            style = f"{name} ({unit})", colours, _scale(maps)
            stages = _stages(results, maps)
            yield Plate(
                name.capitalize(),
                note + capped(MOST_MAPS, len(stages), "maps", "the config"),
                [
                    _map(results, maps[age], f"{name.capitalize()}, {ages}", *style)
                    for age, ages in stages[:MOST_MAPS]
                ],
                site_keys(results),
            )


def sources(results: Results) -> Blocks:
    if not (names := list(results.config["model"]["sources"])):
        return
    feed, panels = results["basin/feed"], []
    stages = _stages(results, feed.swapaxes(0, 1))
    keys = [Key(name, colour, "diamond") for name, colour in zip(names, cycle(DISTINCT))]
    for age, ages in stages[:MOST_MAPS]:
        image = results["basin/initial_elevation"], grid_extent(results)
        axes = draw_map(results, image, "first elevation (m)", PALE, _scale(image[0]), 2.8)
        for key, shares in zip(keys, feed[:, age], strict=True):
            j, i = np.nonzero(shares > 0)
            x, y = results.grid.x[i], results.grid.y[j]
            axes.plot(x, y, "D", ms=5, color=key.colour, mew=0, clip_on=False)
        panels.append(finish(axes, f"Sources, {ages}"))
    caption = "The cells that each one feeds." + capped(
        MOST_MAPS, len(stages), "maps", "the config"
    )
    yield Plate("Sources", caption, panels, keys)
    edges = zip(results["basin/from"], results["basin/to"], results["basin/supply"].T, strict=True)
    rows = [[span(older, younger), *map(number, supply)] for older, younger, supply in edges]
    yield Table("Supply", "In km³/My.", ["Age", *names], rows, 1)


def zones_and_cover(results: Results) -> Blocks:
    if results.produced:
        zones = results["basin/zone"]
        style = "factor on growth", "Greens", Normalize(0, max(np.nanmax(zones), 1))
        panels = [
            _map(results, zones[at], name, *style) for at, name in enumerate(results.produced)
        ]
        yield Plate("Production zones", "Where each rock can grow.", panels, site_keys(results))
    if np.nan_to_num(cover := results["basin/later_burial"]).any():
        panel = _map(results, cover, "Later burial", "cover (m)", "YlOrBr", _scale(cover))
        caption = "The rock that now lies over the model's."
        yield Plate("Later burial", caption, [panel], site_keys(results))


def observed_maps(results: Results) -> Blocks:
    panels, data = [], results.data.dropna(subset="value")
    for name, points in data[data.site == ""].groupby("dataset", sort=False):
        every = results.config["observations"][name]["every"]
        image = on_lattice(results, points, points.value, every)
        axes = draw_map(results, image, f"{points.quantity.iloc[0]} (m)", size=4.1)
        name_sites(axes, results)
        panels.append(finish(axes, name))
    if panels:
        caption = "The values that are fitted. Blank cells have none."
        yield Plate("Observed maps", caption, panels, site_keys(results))


def site_table(results: Results) -> Blocks:
    if len(sites := results.sites):
        data = results.data.site.value_counts()
        yield Table(
            "Wells and sites",
            "Their places on the grid." + capped(MOST_SITES, len(sites), "sites", "the config"),
            ["Name", "East (km)", "North (km)", "Data"],
            [
                [one.site, f"{one.x:,.2f}", f"{one.y:,.2f}", f"{data.get(one.site, 0):,}"]
                for one in sites.head(MOST_SITES).itertuples()
            ],
            1,
        )


def _stages(results: Results, by_age: Floats) -> list[tuple[int, str]]:
    """The first age and the span of each run of ages that are alike."""
    runs = groupby(range(len(by_age)), lambda age: by_age[age].tobytes())
    alike = (list(ages) for _, ages in runs)
    return [(ages[0], span(results.ages[ages[0]], results.ages[ages[-1] + 1])) for ages in alike]


def _scale(maps: Floats) -> Normalize:
    low, high = float(np.nanmin(maps)), float(np.nanmax(maps))
    return Normalize(low, high) if high - low > 1e-6 else Normalize(low - 1, high + 1)


def _map(
    results: Results, values: Floats, title: str, label: str, colours: str, scale: Normalize
) -> Panel:
    return finish(draw_map(results, (values, grid_extent(results)), label, colours, scale), title)


CHAPTERS: dict[str, list[Callable[[Results], Blocks]]] = {
    "The grid": [layout],
    "Accommodation and rain": [rates],
    "Sediment": [sources, zones_and_cover],
    "Data": [observed_maps, site_table],
}
