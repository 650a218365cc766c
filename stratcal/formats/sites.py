"""Named places: wells, and prospects to predict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from stratcal.errors import InputError, suggestion
from stratcal.formats.measures import converted
from stratcal.formats.positions import POSITION_COLUMNS, positions
from stratcal.formats.source import Source
from stratcal.formats.table import Table, read_table
from stratcal.formats.units import COORDINATES, settled_unit

NAME_COLUMNS = ("well", "site", "well_name", "site_name", "name")


@dataclass(frozen=True)
class Site:
    name: str
    x: float  # km, or degrees east if geographic
    y: float
    geographic: bool
    place: str


def read_sites(file: Source | Path | str, coordinates: str | None = None) -> list[Site]:
    table = read_table(file, NAME_COLUMNS + POSITION_COLUMNS, require_all=False)
    sites = site_of_each_row(table, coordinates)
    first: dict[str, Site] = {}
    for site in sites:
        if (earlier := first.setdefault(site.name.casefold(), site)) is not site:
            raise InputError(
                f"{site.place}: the name '{site.name}' is also at {earlier.place}; "
                "give each site its own name"
            )
    return sites


def located(named: Iterable[tuple[str, str]], locations: list[Site]) -> Iterator[Site]:
    """The site for each name and the place where it is written."""
    known = {site.name.casefold(): site for site in locations}
    for name, place in named:
        if not (site := known.get(name.casefold())):
            remedy = suggestion(name, [site.name for site in locations])
            raise InputError(f"{place}: the file of locations has no '{name}'; add it, or {remedy}")
        yield replace(site, name=name, place=place)


def site_of_each_row(
    table: Table, coordinates: str | None = None, locations: list[Site] | None = None
) -> list[Site]:
    """With `locations`, positions come from there by name."""
    column = next((name for name in NAME_COLUMNS if name in table), None)
    if column is None:
        raise InputError(f"{table.path.name}: no column of names; head one 'well' or 'site'")
    names = table.text(column)
    if "" in names:
        raise InputError(f"{table.place(names.index(''))}: no name; fill '{column}' in every row")
    if locations:
        return list(
            located(((name, table.place(row)) for row, name in enumerate(names)), locations)
        )
    x, y, stated = positions(table, coordinates)
    where = f"{table.path.name}: each position"
    unit = settled_unit(where, stated, coordinates, "coordinates", COORDINATES)
    x, y, geographic = (
        converted(x, COORDINATES[unit]),
        converted(y, COORDINATES[unit]),
        unit == "degrees",
    )
    return [
        Site(name, float(x[row]), float(y[row]), geographic, table.place(row))
        for row, name in enumerate(names)
    ]
