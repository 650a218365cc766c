"""Wells in any known layout, told apart by their content."""

from collections.abc import Sequence
from pathlib import Path

from stratcal.formats.positions import POSITION_COLUMNS
from stratcal.formats.sites import NAME_COLUMNS, Site, read_sites
from stratcal.formats.source import Source, as_source
from stratcal.formats.table import read_table
from stratcal.formats.wells.backtrack import read_backtrack
from stratcal.formats.wells.intervals import BASE_AGE, MEASURES, wells_of_intervals
from stratcal.formats.wells.rows import WellRows
from stratcal.formats.wells.tops import AGE, DEPTH, wells_of_tops
from stratcal.formats.wells.well import Interval, Well, WellKeys

__all__ = ["Interval", "Site", "Well", "WellKeys", "read_sites", "read_wells"]

# A format is one function that returns None for a file of another kind. What is left is a table.
_FORMATS = (read_backtrack,)


def read_wells(
    file: Source | Path | str,
    lithologies: Sequence[str],
    water_depths: bool = False,
    keys: WellKeys | None = None,
) -> list[Well]:
    """The wells in the file's order."""
    source, keys = as_source(file), keys or WellKeys()
    for read in _FORMATS:
        if wells := read(source, lithologies, keys):
            return wells
    usual = ("well", "top_age_ma", "base_age_ma", "age_ma", "depth_m")
    measured = [name for measure in (*MEASURES, AGE, DEPTH) for name in measure.names]
    wanted = (*usual, *NAME_COLUMNS, *POSITION_COLUMNS, *measured, *lithologies)
    table = read_table(source, wanted, require_all=False)
    rows = WellRows(table, lithologies, water_depths, keys)
    # Any column for a base means intervals, so that a misspelt one is not read as tops.
    has_bases = any("base" in name.lower() or "bottom" in name.lower() for name in table.columns)
    return wells_of_intervals(rows) if BASE_AGE.is_in(table) or has_bases else wells_of_tops(rows)
