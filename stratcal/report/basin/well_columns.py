"""Each well's modelled layers beside its observed intervals, by depth."""

from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from stratcal.arrays import Floats
from stratcal.report.basin.cube import Cube
from stratcal.report.content import Blocks, Key, Panel, Plate
from stratcal.report.drawing.colours import BAND, GREY, INK, MEDIAN, lithology_colours
from stratcal.report.drawing.panels import finish, new_axes
from stratcal.report.view.results import WATER_DEPTH, Results
from stratcal.report.wording import capped

MOST_WELLS = 24
HEIGHT, TRACK = 3.2, 0.53  # inches
ROWS = 300  # of a modelled column
OBSERVED, MODELLED, WATER = 0.0, 1.5, 2.7  # where the tracks start; each is 1 wide
UNKNOWN = Key("fractions not given", "#f0f0f0")


class Bed(NamedTuple):
    ages: tuple[float, float]  # younger first
    depths: tuple[float, float]
    fractions: Floats
    water: Floats  # a row for each observed range


def well_columns(results: Results) -> Blocks:
    sites = results.sites.sort_values("blind", kind="stable")
    if results.is_campaign:  # where bands speak for the other sites
        sites = sites[~sites.blind]
    if not len(sites):
        return
    most = MOST_WELLS // 2 if results.is_campaign else MOST_WELLS  # its page has another such plate
    shown = sites.head(most)
    cube = Cube.of(results).at(results, shown.x.to_numpy(), shown.y.to_numpy())
    colours = lithology_colours(results.lithologies)
    beds = [_observed(results, cube, at, site) for at, site in enumerate(shown.site)]
    deepest = max(cube.below_top.max(), 1, *(own[-1].depths[1] for own in beds if own))
    keys = [Key(name, colour) for name, colour in colours.items()]
    keys += [UNKNOWN, Key("same age", INK, "line")] * any(beds)
    keys.append(Key("modelled water depth", MEDIAN, "line"))
    keys += [Key("observed water depth", BAND)] * any(len(b.water) for own in beds for b in own)
    yield Plate(
        f"Wells in {results.member}",
        f"Depths count from the {results.ages[-1]:g} Ma surface, and each column spans fractions "
        "from 0 to 1."
        + " Where the data give no thickness, the observed column takes the model's." * any(beds)
        + capped(most, len(sites), "wells", "an export"),
        [
            _well(cube, at, site, beds[at], deepest, list(colours.values()))
            for at, site in enumerate(shown.site)
        ],
        keys,
    )


def _observed(results: Results, cube: Cube, at: int, site: str) -> list[Bed]:
    """From the top down. Of intervals that overlap, the upper one is drawn."""
    data, beds = results.data[results.data.site == site], []
    age, depth = results.ages[-1], 0.0

    def modelled(older: float, younger: float) -> float:
        return cube.thickness[cube.layers(older, younger), at].sum()

    data = data.dropna(subset="value")
    quantity, value = data.quantity.to_numpy(), data.value.to_numpy()
    ranges = value[:, None] + np.outer(data.half_width, [-1, 1])
    for (younger, older), rows in sorted(data.groupby(["to", "from"]).indices.items()):
        if younger >= age:
            values = dict(zip(quantity[rows], value[rows], strict=True))
            top = depth + modelled(younger, age)
            age, depth = older, top + max(values.get("thickness", modelled(older, younger)), 0)
            fractions = np.clip([values.get(name, 0) for name in results.lithologies], 0, 1)
            water = ranges[rows[quantity[rows] == WATER_DEPTH]]
            beds.append(Bed((younger, older), (top, depth), fractions, water))
    return beds


def _well(
    cube: Cube, at: int, site: str, beds: list[Bed], deepest: float, colours: list[str]
) -> Panel:
    left, right = OBSERVED if beds else MODELLED, WATER + 1
    axes = new_axes(TRACK * (right - left), HEIGHT, left=0.68, right=0.15, bottom=0.45)
    axes.set(xlim=(left - 0.05, right), ylim=(1.02 * deepest, 0), xticks=[], ylabel="depth (m)")
    axes.locator_params("y", nbins=5)
    axes.spines["bottom"].set_visible(False)
    surfaces = cube.below_top[:, at]
    depth = np.linspace(0, surfaces[0], ROWS + 1)
    layers = np.searchsorted(-surfaces[1:-1], -(depth[1:] + depth[:-1]) / 2)
    tops = np.flatnonzero(np.diff(layers, prepend=-1))  # of the rows that start a layer
    fractions = np.nan_to_num(cube.fractions[layers[tops], :, at])
    shapes = _shapes(MODELLED, depth[[*tops, -1]], fractions)
    for bed in beds:
        shapes += _shapes(OBSERVED, np.array(bed.depths), bed.fractions[None])
    axes.add_collection(PolyCollection(shapes, fc=[UNKNOWN.colour, *colours[::-1]], lw=0), False)
    picks = {age: z for bed in beds for age, z in zip(bed.ages, bed.depths, strict=True)}
    ties = {age: surfaces[cube.layers(age, age).start] for age in picks}
    across = [OBSERVED, OBSERVED + 1, MODELLED, MODELLED + 1]
    lines = [np.c_[across, np.repeat([picks[age], ties[age]], 2)] for age in picks]
    axes.add_collection(LineCollection(lines, colors=INK, lw=0.6, alpha=0.7), False)

    water = cube.water_depth[layers, at]
    ranges = [(*one, *(ties[age] for age in bed.ages)) for bed in beds for one in bed.water]
    reached = np.r_[0, 1, water, np.reshape(ranges, (-1, 4))[:, :2].ravel()]
    ends = np.floor(reached.min()), np.ceil(reached.max())
    for low, high, top, base in ranges:
        sides = np.interp([low, high], ends, [WATER, right])
        axes.fill_between(sides, top, base, color=BAND, lw=1)
    axes.vlines(np.interp(0, ends, [WATER, right]), 0, surfaces[0], GREY, lw=0.4)
    axes.plot(
        np.interp(water, ends, [WATER, right]), depth[1:], color=MEDIAN, lw=0.8, clip_on=False
    )
    labels = {OBSERVED: "observed"} if beds else {}
    labels |= {MODELLED: "modelled", WATER: f"water (m)\n{ends[0]:z.0f} to {ends[1]:.0f}"}
    place = axes.get_xaxis_transform()
    for start, label in labels.items():
        axes.text(start + 0.5, -0.015, label, ha="center", va="top", size=7.5, transform=place)
    return finish(axes, f"Well {site}")


def _shapes(start: float, depths: Floats, fractions: Floats) -> list[Floats]:
    """Each lithology reaches to its running total, and those before it are laid over it."""
    totals = np.c_[np.minimum(fractions.cumsum(axis=1), 1), np.ones(len(fractions))]
    y = np.r_[depths[0], np.repeat(depths, 2)[1:-1], depths[-1]]
    x = start + np.pad(np.repeat(totals.T[::-1], 2, axis=1), ((0, 0), (1, 1)))
    return [np.column_stack([one, y]) for one in x]
