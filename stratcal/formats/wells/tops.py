"""Wells in a table of tops: a row for each pick, in any order, with its age and depth."""

from itertools import pairwise

import numpy as np

from stratcal.errors import InputError
from stratcal.formats.measures import Measure
from stratcal.formats.units import AGES, LENGTHS
from stratcal.formats.wells.rows import WellRows
from stratcal.formats.wells.well import Interval, Well

AGE = Measure(("age", "top_age"), AGES, "age_unit", "age_column")
DEPTH = Measure(("depth", "top_depth", "md", "tvd", "tvdss"), LENGTHS, "depth_unit", "depth_column")


def wells_of_tops(found: WellRows) -> list[Well]:
    """An interval runs from a pick down to the next, and has the fractions on its top's row."""
    table, keys = found.table, found.keys
    ages = AGE.read(table, keys.age_unit, keys.age_column, blanks=True)
    depths = found.depths(DEPTH, keys.depth_column)
    wells = []
    for site, rows in found.by_well():
        dated = [row for row in rows if not np.isnan(ages[row] + depths[row])]
        others = sorted(set(rows) - set(dated))
        dated.sort(key=lambda row: (ages[row], depths[row]))
        intervals = []
        for top, base in pairwise(dated):
            if ages[top] == ages[base]:
                if depths[top] == depths[base]:  # one horizon under two names
                    continue
                raise InputError(
                    f"{table.place(base)}: well '{site.name}' has {ages[top]:g} Ma at another "
                    f"depth too, at {table.place(top)}; keep one pick for each age"
                )
            # A row that is left out may describe part of this interval.
            is_split = any(
                depths[top] < depths[row] < depths[base] or ages[top] < ages[row] < ages[base]
                for row in others
            )
            intervals.append(
                Interval(
                    float(ages[base]),
                    float(ages[top]),
                    float(depths[base] - depths[top]),
                    {} if is_split else found.fractions[top],
                    table.place(base),
                    None if is_split else found.water_depths[top],
                    float(depths[top]),
                    ends_at_pick=True,
                )
            )
        wells.append(Well(site, intervals[::-1]))
    return wells
