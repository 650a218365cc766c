"""Named places: wells, and prospects to predict."""

from dataclasses import dataclass
from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.positions import POSITION_COLUMNS, positions
from stratcal.formats.table import Table, read_table

NAME_COLUMNS = ("well", "site", "name")


@dataclass(frozen=True)
class Site:
    name: str
    x: float  # km, or degrees east if geographic
    y: float
    geographic: bool
    place: str


def read_sites(path: Path | str) -> list[Site]:
    sites = site_of_each_row(read_table(path, NAME_COLUMNS + POSITION_COLUMNS, require_all=False))
    first: dict[str, Site] = {}
    for site in sites:
        if (earlier := first.setdefault(site.name.casefold(), site)) is not site:
            raise InputError(
                f"{site.place}: the name '{site.name}' is also at {earlier.place}; "
                "give each site its own name"
            )
    return sites


def site_of_each_row(table: Table) -> list[Site]:
    column = next((name for name in NAME_COLUMNS if name in table), None)
    if column is None:
        raise InputError(f"{table.path.name}: no column of names; head one 'well' or 'site'")
    names = table.text(column)
    if "" in names:
        raise InputError(f"{table.place(names.index(''))}: no name; fill '{column}' in every row")
    x, y, geographic = positions(table)
    return [
        Site(name, float(x[row]), float(y[row]), geographic, table.place(row))
        for row, name in enumerate(names)
    ]
