"""The basin that was modelled: its first surface, sources, wells, subsidence and sea level."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, Normalize

from stratcal.arrays import Mask
from stratcal.report.basin.maps import draw_map, grid_extent, name_sites, site_keys
from stratcal.report.basin.slices import sea_level_at, section_lines
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import INK, MEDIAN
from stratcal.report.drawing.panels import HALO, finish, new_axes
from stratcal.report.view.results import Results
from stratcal.report.wording import shortened

OPEN_EDGE, SOURCE = "#cc79a7", "#b2182b"
MAP_INCHES = 4.1


def setting(results: Results) -> Blocks:
    yield Plate(
        "The basin and its wells",
        "Blues were under the sea when the model starts, and browns were land."
        + " Where the first surface or the subsidence is uncertain, the map is the mean of the "
        "calibrated models." * results.is_campaign,
        [first_surface(results, MAP_INCHES), _subsidence(results), sea_level(results)],
        setting_keys(results),
    )


def setting_keys(results: Results) -> list[Key]:
    keys = [*site_keys(results), Key("cross-section", INK, "dashes")]
    if _fed(results).any():
        keys.append(Key("sediment source", SOURCE, "diamond"))
    if results.config["model"]["grid"]["open_edges"]:
        keys.append(Key("open edge, where sediment leaves", OPEN_EDGE, "line"))
    return keys


def _fed(results: Results) -> Mask:
    if "feed" in results.tree["basin"]:
        return np.nansum(results["basin/feed"], axis=(0, 1)) > 0
    return results["basin/source"] > 0


def first_surface(results: Results, inches: float) -> Panel:
    elevation, extent = results["basin/initial_elevation"], grid_extent(results)
    scale = Normalize(np.nanmin(elevation) - 1, np.nanmax(elevation) + 1)
    levels = np.linspace(0, 1, 256)
    shore = float(scale(float(sea_level_at(results, results.ages[0]))))
    sea = colormaps["Blues"](np.interp(levels, [0, max(shore, 1e-9)], [0.85, 0.1]))
    land = colormaps["BrBG_r"](np.interp(levels, [min(shore, 1 - 1e-9), 1], [0.6, 0.78]))
    colours = ListedColormap(np.where((levels < shore)[:, None], sea, land))
    axes = draw_map(results, (elevation, extent), "elevation (m)", colours, scale, size=inches)

    rows, columns = np.nonzero(_fed(results))
    axes.plot(results["basin/x"][columns], results["basin/y"][rows], "D", color=SOURCE, mec="white")
    edges = dict(zip(("west", "east", "south", "north"), extent, strict=True))
    for edge in results.config["model"]["grid"]["open_edges"]:
        across = axes.axvline if edge in ("west", "east") else axes.axhline
        across(edges[edge], color=OPEN_EDGE, lw=4, clip_on=False, zorder=3)
    for line in section_lines(results):
        axes.plot(*line.corners.T, color=INK, ls="--", lw=0.7, zorder=1)
        if line.is_named:
            x, y = line.places(line.spaced(5)[:1])
            name = shortened(line.title, 18)
            axes.text(x[0], y[0], name, ha="center", va="center", size=7, style="italic", bbox=HALO)
    name_sites(axes, results)
    return finish(axes, f"Elevation at {results.ages[0]:g} Ma")


def _subsidence(results: Results) -> Panel:
    image = results["basin/subsidence"], grid_extent(results)
    axes = draw_map(results, image, "subsidence (m)", "cividis_r", size=MAP_INCHES)
    return finish(axes, "Total subsidence")


def sea_level(results: Results) -> Panel:
    ages = np.linspace(results.ages[0], results.ages[-1], 600)
    axes = new_axes(MAP_INCHES, 1.1, left=0.62)
    axes.plot(ages, sea_level_at(results, ages), color=MEDIAN)
    axes.set(xlim=(ages[0], ages[-1]), xlabel="age (Ma)", ylabel="sea level (m)")
    return finish(axes, "Sea level")
