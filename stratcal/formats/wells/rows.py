"""What tables of intervals and of tops share: each row's well, fractions and water depths."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.header import name_key
from stratcal.formats.measures import Measure
from stratcal.formats.sites import Site, site_of_each_row
from stratcal.formats.table import Table
from stratcal.formats.units import LENGTHS
from stratcal.formats.wells.fractions import fractions_of_each_row
from stratcal.formats.wells.well import WellKeys, water_depth_range

_WATER_DEPTHS = [Measure((f"{end}_water_depth",), LENGTHS, "depth_unit") for end in ("min", "max")]


class WellRows:
    def __init__(
        self, table: Table, lithologies: Sequence[str], water_depths: bool, keys: WellKeys
    ) -> None:
        self.table, self.keys = table, keys
        self._sites = site_of_each_row(table, keys.coordinates, keys.locations)
        self.fractions = fractions_of_each_row(table, lithologies, keys.lithology_map)
        self.water_depths: list[tuple[float, float] | None] = [None] * len(table)
        if water_depths:
            low, high = (one.read(table, keys.depth_unit, blanks=True) for one in _WATER_DEPTHS)
            self.water_depths = [
                water_depth_range(float(low[row]), float(high[row]), table.place(row))
                for row in range(len(table))
            ]

    def depths(self, measure: Measure, column: str | None = None) -> Floats:
        """In m and positive downward; NaN where blank."""
        depths = measure.read(self.table, self.keys.depth_unit, column, blanks=True)
        return -depths if self.keys.positive == "up" else depths

    def by_well(self) -> Iterator[tuple[Site, list[int]]]:
        rows_by_well = defaultdict(list)
        spelling: dict[tuple[str, float, float], str] = {}
        for row, site in enumerate(self._sites):
            # 'Alpha-1' and 'alpha 1' in one place are one well, typed in two ways.
            name = spelling.setdefault((name_key(site.name), site.x, site.y), site.name)
            rows_by_well[name.casefold()].append(row)
        for rows in rows_by_well.values():
            yield _one_site([self._sites[row] for row in rows]), rows


def _one_site(sites: Sequence[Site]) -> Site:
    first = sites[0]
    for site in sites:
        if (site.x, site.y) != (first.x, first.y):
            raise InputError(
                f"{site.place}: well '{site.name}' moves to ({site.x}, {site.y}) from ({first.x}, "
                f"{first.y}) at {first.place}; give all its rows one position, or name a table "
                'of well heads with locations = "FILE"'
            )
    return first
