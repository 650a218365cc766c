"""Reads the data of a user's own model: from a table, from the config, or yet to be made."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.table import Table, read_table
from stratcal.models.own.data_schema import OwnData
from stratcal.models.own.series import Series, tidy

# The last of each is PEST's name.
SITE_COLUMNS = ("site", "name", "well", "obsnme")
VALUE_COLUMNS = ("value", "obsval")


class Reading(NamedTuple):
    series: str
    site: str | None
    point: float | None
    value: float
    error: float


class DataSet:
    """One `[observations]` table. `fixed` are the model's fixed numbers, which select rows too."""

    def __init__(
        self, name: str, given: OwnData, series: Sequence[Series], fixed: Mapping[str, float]
    ) -> None:
        self.given, self.fixed, self.remarks = given, fixed, list[str]()
        self.series = _measured(name, given, series)
        self.axis = self.series[0].axis
        self._sites = {s.casefold(): (one, s) for one in self.series for s in one.sites}
        if (given.correlation_length or given.at) and not self.axis:
            raise InputError("the output has no axis; remove at and correlation_length")
        wanted = {self._site(site, "sites")[1] for site in given.sites or ()}
        found = self._from_file() if given.file else self._from_config()
        self.readings = [one for one in found if not wanted or one.site in wanted]
        if not self.readings:
            raise InputError("no data are left; check the file, where, sites and at")

    def _reading(
        self, site: str | None, point: float | None, value: float, error: float, place: str
    ) -> Reading:
        series, site = self._site(site, place) if site is not None else (self.series[0], None)
        if point is not None:
            point = tidy(point)
            if not (series.is_sampled or point in series.at):
                raise InputError(
                    f"{place}: the model does not give {series.name} at {series.axis} = {point:g}; "
                    "use its own points, or give its function an argument of the axis's name"
                )
        return Reading(series.name, site, point, value, error)

    def _site(self, name: str, place: str) -> tuple[Series, str]:
        if name.casefold() not in self._sites:
            known = [site for _, site in self._sites.values()]
            remedy = suggestion(name, known) if known else "list the output's sites"
            raise InputError(f"{place}: the model has no site '{name}'; {remedy}")
        return self._sites[name.casefold()]

    def _from_config(self) -> Iterator[Reading]:
        given, sites = self.given, [site for _, site in self._sites.values()]
        points: Sequence[float | None] = (given.at or self.series[0].at) if self.axis else [None]
        values = given.values
        if values is None:
            blank = [math.nan] * len(points)
            values = dict.fromkeys(sites, blank) if sites else blank
        if sites and not isinstance(values, dict):
            raise InputError(f"values: give them by site, such as {{ {sites[0]} = ... }}")
        for site, own in values.items() if isinstance(values, dict) else [(None, values)]:
            if np.size(own) != len(points):
                raise InputError(
                    f"values: there are {np.size(own)} for {len(points)} points; give one for each"
                )
            for point, value in zip(points, np.ravel(own).tolist(), strict=True):
                yield self._reading(site, point, value, given.error or math.nan, "values")

    def _from_file(self) -> Iterator[Reading]:
        given, sites = self.given, [site for _, site in self._sites.values()]
        assert given.file
        columns = [given.column] if given.column else [self.series[0].name, *VALUE_COLUMNS]
        wanted = [*columns, *filter(None, [self.axis]), *given.where, *sites, *SITE_COLUMNS]
        table = read_table(given.file, wanted, require_all=False)
        rows = self._chosen_rows(table)
        labels = [name for name in SITE_COLUMNS if name in table] if sites else []
        cells: list[tuple[int, str | None, float]]
        if sites and not labels:  # a column for each site
            values = {site: table.numbers(site, blanks=True) for site in sites if site in table}
            if not values:
                raise InputError(
                    f"{given.file.name}: add a column 'site', or a column for each of "
                    f"{abridged(sites, 5)}"
                )
            cells = [(row, site, own[row]) for site, own in values.items() for row in rows]
        else:
            found = [name for name in columns if name in table]
            if not found:
                raise InputError(
                    f"{given.file.name}: no column '{columns[0]}'; name the one that holds the "
                    f'values with column = "...": it has {abridged(table.columns)}'
                )
            own = table.numbers(found[0], blanks=True)
            names = table.text(labels[0]) if labels else [None] * len(table)
            cells = [(row, names[row], own[row]) for row in rows]
        points = table.numbers(self.axis).tolist() if self.axis else [None] * len(table)
        errors = self._errors(table)
        for row, site, value in cells:
            if np.isnan(value) or errors[row] == math.inf:
                continue
            if not errors[row] > 0:
                raise InputError(f"{table.place(row)}: give an error or a weight above 0")
            yield self._reading(site, points[row], value, errors[row], table.place(row))

    def _chosen_rows(self, table: Table) -> list[int]:
        conditions: dict[str, float | str] = {n: v for n, v in self.fixed.items() if n in table}
        kept = np.ones(len(table), bool)
        for name, wanted in (conditions := conditions | self.given.where).items():
            if isinstance(wanted, str):
                kept &= np.array(
                    [cell.casefold() == wanted.casefold() for cell in table.text(name)]
                )
            else:
                kept &= np.isclose(table.numbers(name, blanks=True), wanted, rtol=1e-9, atol=0)
            if not kept.any():
                raise InputError(
                    f"{table.path.name}: no row has {name} = {wanted}; choose from "
                    f"{abridged(list(dict.fromkeys(table.text(name))), 10)}"
                )
        if not kept.all():
            chosen = " and ".join(f"{name} = {wanted}" for name, wanted in conditions.items())
            self.remarks.append(
                f"Of {table.path.name}, the {kept.sum()} rows with {chosen} are used."
            )
        return np.flatnonzero(kept).tolist()

    def _errors(self, table: Table) -> Floats:
        """A weight is PEST's: one over the error, and 0 for a value that is not to be fitted."""
        if self.given.error and "error" in table:
            self.remarks.append(f"The config's error replaces the column of {table.path.name}.")
        errors = np.full(len(table), self.given.error or math.nan)
        if "weight" in table:
            with np.errstate(divide="ignore"):
                weighed = 1 / table.numbers("weight", blanks=True)
            errors = np.where(np.isinf(weighed) | np.isnan(errors), weighed, errors)
        if not self.given.error and "error" in table:
            return np.where(np.isinf(errors), errors, table.numbers("error", blanks=True))
        if not (self.given.error or "weight" in table):
            raise InputError(f"add the error, in the config or as a column of {table.path.name}")
        return errors


def _measured(name: str, given: OwnData, series: Sequence[Series]) -> list[Series]:
    """The one output that a data set is of or, as in PEST, all that its sites' names tell apart."""
    by_name = {one.name.casefold(): one for one in series}
    if found := by_name.get((given.output or name).casefold()):
        return [found]
    if not given.output and (len(series) == 1 or all(one.sites_name_it for one in series)):
        return list(series)
    remedy = suggestion(given.output or name, [one.name for one in series])
    raise InputError(f'output: say which was measured, with output = "..."; {remedy}')
