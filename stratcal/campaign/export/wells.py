"""Synthetic wells: a column of the cube, sampled by depth."""

from pathlib import Path

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.formats.safe_names import identifiers
from stratcal.formats.wells.las_writer import Item, write_las
from stratcal.report.basin.cube import Cube, declared_spans
from stratcal.report.basin.facies import Facies
from stratcal.report.view.results import Results

MOST_SAMPLES = 1_000_000
LEAST_STEP = 0.001  # m, since depths are written to four decimals


def check_step(cube: Cube, step: float) -> None:
    least = max(np.nanmax(cube.below_top[0]) / MOST_SAMPLES, LEAST_STEP)
    if not (least <= step <= 1000 and round(step, 4) == step):
        raise InputError(f"--step {step:g}: give {least:.2g} to 1000 m, with at most four decimals")


def write_well(
    path: Path, results: Results, cube: Cube, facies: Facies, codes: Ints, at: int, step: float
) -> None:
    """`cube` and `codes` hold the columns of all the sites."""
    site, surfaces = results.sites.iloc[at], cube.depths[::-1, at]  # from the top down
    first, last = np.floor(surfaces[[0, -1]] / step + 0.5)
    depths = step * np.arange(first, max(last, first + 1) + 1)  # LAS wants whole steps
    ends = np.clip(np.append(depths, depths[-1] + step) - step / 2, surfaces[0], surfaces[-1])
    lengths = np.where(np.diff(ends) > 1e-6, np.diff(ends), np.nan)
    middles = ends[:-1] + lengths / 2  # NaN where there is no rock

    def mean(amounts: Floats) -> Floats:
        """Over each sample's own stretch, so that beds thinner than a step still count."""
        running = np.r_[0, amounts[::-1].cumsum(dtype=float)]
        return np.diff(np.interp(ends, surfaces, running)) / lengths

    layer = np.searchsorted(surfaces[1:-1], middles)
    main = np.where(np.isnan(middles), np.nan, codes[::-1, at][layer])
    water = mean(cube.water_depth[:, at] * cube.thickness[:, at])
    curves = [
        Item("DEPT", "m", depths, "Depth below the top of any later cover"),
        Item("AGE", "Ma", np.interp(middles, surfaces, cube.edges[::-1]), "Age"),
        Item("PWD", "m", water, "Palaeo-water depth, negative on land"),
        Item("FACIES", "", main, "Facies code, named under Parameter"),
    ]
    names = results.lithologies
    for word, name, parts in zip(identifiers(names), names, cube.parts[..., at].T, strict=True):
        curves.append(Item(f"V_{word.upper()}", "v/v", mean(parts), f"Fraction of {name}"))
    well = [
        Item("WELL", "", site.site, "WELL"),
        Item("FLD", "", results.tree.attrs["title"], "FIELD"),
        Item("SRVC", "", "stratcal", "SERVICE COMPANY"),
        Item("XCOORD", "m", round(1000 * site.x, 3), "Distance east"),
        Item("YCOORD", "m", round(1000 * site.y, 3), "Distance north"),
    ]
    write_las(path, step, well, curves, _parameters(results, cube, facies, at))


def _parameters(results: Results, cube: Cube, facies: Facies, at: int) -> list[Item]:
    items = [
        Item("COVER", "m", round(cube.cover[at], 4), "Depth of the top of the modelled pile"),
        Item("ETOP", "m", round(cube.elevation[at], 4), f"Its elevation at {cube.edges[-1]:g} Ma"),
    ]
    ages = sorted({age for span in declared_spans(results) for age in span})
    for number, age in enumerate(ages, 1):
        depth = cube.cover[at] + cube.below_top[cube.layers(age, age).start, at]
        items.append(Item(f"TOP{number}", "m", round(depth, 4), f"Depth of {age:.10g} Ma"))
    for code, name in enumerate(facies.names):
        items.append(Item(f"FACIES{code}", "", name, f"Facies {code}"))
    return items
