"""Wells in a table with a row for each dated interval, from the top down or the bottom up."""

from itertools import pairwise

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.measures import Measure
from stratcal.formats.sites import Site
from stratcal.formats.table import Table
from stratcal.formats.units import AGES, LENGTHS
from stratcal.formats.wells.rows import WellRows
from stratcal.formats.wells.well import Interval, Well

TOP_AGE = Measure(("top_age", "age_top"), AGES, "age_unit")
BASE_AGE = Measure(("base_age", "bottom_age", "age_base"), AGES, "age_unit")
TOP = Measure(("top_depth", "depth_top"), LENGTHS, "depth_unit")
BASE = Measure(("base_depth", "bottom_depth", "depth_base"), LENGTHS, "depth_unit")
THICKNESS = Measure(("thickness",), LENGTHS, "depth_unit")
MEASURES = (TOP_AGE, BASE_AGE, TOP, BASE, THICKNESS)


def wells_of_intervals(found: WellRows) -> list[Well]:
    table, keys = found.table, found.keys
    thickness: Floats
    if TOP.is_in(table) and BASE.is_in(table):
        top, base = found.depths(TOP), found.depths(BASE)
        thickness = base - top
    elif THICKNESS.is_in(table):
        top = base = np.full(len(table), np.nan)
        thickness = THICKNESS.read(table, keys.depth_unit, blanks=True)
    else:
        raise InputError(
            f"{table.path.name}: no thicknesses; add the columns top_depth_m and base_depth_m, "
            "or the column thickness_m"
        )
    top_age, base_age = (one.read(table, keys.age_unit).tolist() for one in (TOP_AGE, BASE_AGE))
    intervals = [
        Interval(
            base_age[row],
            top_age[row],
            float(thickness[row]),
            found.fractions[row],
            table.place(row),
            found.water_depths[row],
            float(top[row]),
        )
        for row in range(len(table))
    ]
    wells = []
    for site, rows in found.by_well():
        if base_age[rows[0]] < base_age[rows[-1]]:
            rows.reverse()
        for lower, upper in pairwise(rows):
            if base_age[upper] > top_age[lower]:
                raise _out_of_order(table, site, "ages", lower, upper)
            if base[upper] > top[lower]:
                raise _out_of_order(table, site, "depths", lower, upper)
        wells.append(Well(site, [intervals[row] for row in rows]))
    return wells


def _out_of_order(table: Table, site: Site, quantity: str, *rows: int) -> InputError:
    return InputError(
        f"{table.place(max(rows))}: the {quantity} of well '{site.name}' overlap or are out of "
        f"order with those at {table.place(min(rows))}; correct them, or sort the well's rows, "
        "so that each interval is older and deeper than the one above it"
    )
