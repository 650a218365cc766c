"""Wells as dated intervals, with a row for each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.fractions import fractions_of_each_row
from stratcal.formats.positions import POSITION_COLUMNS
from stratcal.formats.sites import NAME_COLUMNS, Site, read_sites, site_of_each_row
from stratcal.formats.table import Table, read_table

__all__ = ["Interval", "Site", "Well", "read_sites", "read_wells"]

_AGES = ("top_age_ma", "base_age_ma")
_DEPTHS = ("top_depth_m", "base_depth_m")
_THICKNESS = "thickness_m"
_WATER_DEPTHS = ("min_water_depth_m", "max_water_depth_m")


@dataclass(frozen=True)
class Interval:
    base_age: float  # Ma, the older end
    top_age: float
    thickness: float  # m; NaN if unknown
    fractions: dict[str, float]  # only the lithologies that were observed
    place: str
    water_depth: tuple[float, float] | None = None  # a range, in m


@dataclass(frozen=True)
class Well:
    site: Site
    intervals: list[Interval]  # oldest first


def read_wells(
    path: Path | str, lithologies: Sequence[str], water_depths: bool = False
) -> list[Well]:
    """The wells in the file's order. A well's rows may run downward or upward."""
    wanted = (*NAME_COLUMNS, *POSITION_COLUMNS, *_AGES, *_DEPTHS, _THICKNESS, *lithologies)
    table = read_table(path, wanted, require_all=False)
    sites = site_of_each_row(table)
    by_depth = all(name in table for name in _DEPTHS)
    if not by_depth and _THICKNESS not in table:
        raise InputError(
            f"{table.path.name}: no thicknesses; add the columns {' and '.join(_DEPTHS)}, "
            f"or the column {_THICKNESS}"
        )
    depths = [table.numbers(name, blanks=True) for name in _DEPTHS] if by_depth else []
    thickness = depths[1] - depths[0] if by_depth else table.numbers(_THICKNESS, blanks=True)
    intervals = _intervals(table, thickness, lithologies)
    if water_depths:
        ranges = zip(intervals, _water_depths(table), strict=True)
        intervals = [replace(interval, water_depth=found) for interval, found in ranges]

    rows_by_well = defaultdict(list)
    for row, site in enumerate(sites):
        rows_by_well[site.name.casefold()].append(row)
    wells = []
    for rows in rows_by_well.values():
        site = _one_site([sites[row] for row in rows])
        if intervals[rows[0]].base_age < intervals[rows[-1]].base_age:
            rows.reverse()
        for lower, upper in pairwise(rows):
            if intervals[upper].base_age > intervals[lower].top_age:
                raise _out_of_order(table, site, "ages", lower, upper)
            if by_depth and depths[1][upper] > depths[0][lower]:
                raise _out_of_order(table, site, "depths", lower, upper)
        wells.append(Well(site, [intervals[row] for row in rows]))
    return wells


def _intervals(table: Table, thickness: Floats, lithologies: Sequence[str]) -> list[Interval]:
    top, base = (table.numbers(name).tolist() for name in _AGES)
    intervals = [
        Interval(base[row], top[row], float(thickness[row]), fractions, table.place(row))
        for row, fractions in enumerate(fractions_of_each_row(table, lithologies))
    ]
    for interval in intervals:
        if interval.base_age <= interval.top_age:
            raise InputError(
                f"{interval.place}: ages out of order, with the top at {interval.top_age:g} Ma "
                f"and the base at {interval.base_age:g} Ma; make the base older than the top"
            )
        if interval.thickness < 0:
            raise InputError(
                f"{interval.place}: the thickness, {interval.thickness:g} m, is negative; "
                "count depths positive downward, with the base below the top"
            )
    return intervals


def _water_depths(table: Table) -> Iterator[tuple[float, float] | None]:
    columns = (table.numbers(name, blanks=True).tolist() for name in _WATER_DEPTHS)
    for row, (low, high) in enumerate(zip(*columns, strict=True)):
        if math.isnan(low) != math.isnan(high) or low > high:
            raise InputError(
                f"{table.place(row)}: water depths from {low:g} to {high:g} m are no range; "
                "give both, positive downward and the shallower first, or leave both blank"
            )
        yield None if math.isnan(low) else (low, high)


def _one_site(sites: Sequence[Site]) -> Site:
    first = sites[0]
    for site in sites:
        if (site.x, site.y) != (first.x, first.y):
            raise InputError(
                f"{site.place}: well '{site.name}' moves to ({site.x}, {site.y}) from ({first.x}, "
                f"{first.y}) at {first.place}; give all its rows one position"
            )
    return first


def _out_of_order(table: Table, site: Site, quantity: str, *rows: int) -> InputError:
    return InputError(
        f"{table.place(max(rows))}: the {quantity} of well '{site.name}' overlap or are out of "
        f"order with those at {table.place(min(rows))}; correct them, or sort the well's rows, "
        "so that each interval is older and deeper than the one above it"
    )
