"""A table of data for a user's own model: long, or with a column for each site."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.table import read_table
from stratcal.models.own.data_schema import OwnData
from stratcal.models.own.series import Series

# The last of each is PEST's name.
SITE_COLUMNS = ("site", "name", "well", "obsnme")
VALUE_COLUMNS = ("value", "obsval")


class Entry(NamedTuple):
    site: str | None
    point: float | None
    value: float
    error: float
    place: str


class DataTable:
    """`fixed` are the model's fixed numbers. A column of such a name selects rows."""

    def __init__(
        self, given: OwnData, series: Series, sites: list[str], fixed: Mapping[str, float]
    ) -> None:
        assert given.file
        self.given, self.sites, self.file = given, sites, given.file.name
        self.remarks: list[str] = []
        self._values = _with_unit(given.column or series.name, series.unit)
        self._values += [] if given.column else VALUE_COLUMNS
        self._axes = _with_unit(series.axis, series.axis_unit) if series.axis else []
        self._wide = {site: _with_unit(site, series.unit) for site in sites}
        wanted = [*self._values, *self._axes, *given.where, *(SITE_COLUMNS if sites else ())]
        wanted += [name for names in self._wide.values() for name in names]
        self.table = table = read_table(given.file, wanted, require_all=False)
        self._conditions = {name: value for name, value in fixed.items() if name in table}
        self._error = self._first(_with_unit("error", series.unit))
        used = *wanted, *self._conditions, *filter(None, [self._error])
        known = {table.name(name) for name in used if name in table}
        self._unused = [name for name in table.columns if name not in known]

    def entries(self) -> Iterator[Entry]:
        table, rows, errors = self.table, self._chosen_rows(), self._errors()
        label = self._first(SITE_COLUMNS) if self.sites else None
        if not self.sites:
            self._refuse_several_sites(rows)
        names: list[str | None] = list(table.text(label)) if label else [None] * len(table)
        points: list[float | None] = [None] * len(table)
        if self._axes:
            points = table.numbers(self._first(self._axes) or self._axes[0]).tolist()
            self._refuse_mixed_series(rows, names, np.array(points))
            self._refuse_scattered_rows(rows, np.array(points))
        columns = self._columns_by_site() if self.sites and not label else {None: self._column()}
        for site, values in columns.items():
            for row in rows[~np.isnan(values[rows]) & (errors[rows] != math.inf)].tolist():
                if not errors[row] > 0:
                    raise InputError(f"{table.place(row)}: give an error or a weight above 0")
                yield Entry(
                    site or names[row], points[row], values[row], errors[row], table.place(row)
                )

    def _first(self, names: list[str] | tuple[str, ...]) -> str | None:
        return next((name for name in names if name in self.table), None)

    def _column(self) -> Floats:
        if not (name := self._first(self._values)):
            raise InputError(
                f"{self.file}: no column '{self._values[0]}'; name the one that holds the values "
                f'with column = "...": it has {abridged(self.table.columns)}'
            )
        return self.table.numbers(name, blanks=True)

    def _columns_by_site(self) -> dict[str | None, Floats]:
        found = {site: name for site, own in self._wide.items() if (name := self._first(own))}
        if not found:
            raise InputError(
                f"{self.file}: add a column 'site', or one for each of {abridged(self.sites, 5)}"
            )
        if not self.given.sites and (others := self.table.without_remarks(self._unused)):
            raise InputError(
                f"{self.file}: column '{others[0]}' is no site; {suggestion(others[0], self.sites)}"
                " (or list those to fit, as sites = [...])"
            )
        return {site: self.table.numbers(name, blanks=True) for site, name in found.items()}

    def _chosen_rows(self) -> Ints:
        table, conditions = self.table, self._conditions | self.given.where
        kept = np.ones(len(table), bool)
        for name, wanted in conditions.items():
            if isinstance(wanted, str):
                kept &= [cell.casefold() == wanted.casefold() for cell in table.text(name)]
            else:
                kept &= np.isclose(table.numbers(name, blanks=True), wanted, rtol=1e-9, atol=0)
            if not kept.any():
                raise InputError(
                    f"{self.file}: no row has {name} = {wanted}; choose from "
                    f"{abridged(list(dict.fromkeys(table.text(name))), 10)}"
                )
        if not kept.all():
            chosen = " and ".join(f"{name} = {wanted}" for name, wanted in conditions.items())
            self.remarks.append(
                f"Of {self.file}, the {kept.sum()} of {kept.size} rows with {chosen} are used."
            )
        return np.flatnonzero(kept)

    def _refuse_several_sites(self, rows: Ints) -> None:
        for name in filter(self.table.__contains__, SITE_COLUMNS):
            if len({cell.casefold() for cell in np.array(self.table.text(name))[rows]}) > 1:
                raise InputError(
                    f"{self.file}: column '{name}' has several sites, and the output has none; "
                    f'give it sites = [...], or choose one with where = {{ {name} = "..." }}'
                )

    def _refuse_scattered_rows(self, rows: Ints, points: Floats) -> None:
        """In one series, a column with a fixed parameter's name is more likely a log of it."""
        is_one_series, is_block = (np.diff(points) > 0).all(), (np.diff(rows) == 1).all()
        for name in self._conditions.keys() - self.given.where.keys():
            cells = set(self.table.text(name))
            if (
                is_one_series
                and len(cells) > 1
                and not (is_block and 3 * len(cells) <= points.size)
            ):
                raise InputError(
                    f"{self.file}: column '{name}' varies, and the model fixes {name}; rename the "
                    f"column to fit all rows, or choose some with where = {{ {name} = ... }}"
                )

    def _refuse_mixed_series(self, rows: Ints, sites: list[str | None], points: Floats) -> None:
        """Several curves in one file, told apart by a column that the config does not mention."""
        labels = np.array(sites, object)[rows]
        starts_over = (np.diff(points[rows]) <= 0) & (labels[1:] == labels[:-1])
        for name in self._unused if starts_over.any() else ():
            cells = np.array(self.table.text(name))[rows]
            if 3 * len(set(cells)) <= rows.size and (cells[1:] != cells[:-1])[starts_over].all():
                raise InputError(
                    f"{self.file}: holds a series for each '{name}'; choose one with "
                    f'where = {{ "{name}" = ... }}, or remove that column if they are repeats'
                )

    def _errors(self) -> Floats:
        """PEST's weight is one over the error, and 0 for a value that is not to be fitted."""
        table, error = self.table, self.given.error
        errors = np.full(len(table), error or math.nan)
        if "obsnme" in table and "weight" in table:
            with np.errstate(divide="ignore"):
                weighed = 1 / table.numbers("weight", blanks=True)
            if error:
                self.remarks.append(f"The config's error replaces the weights of {self.file}.")
            return np.where(np.isinf(weighed), weighed, errors) if error else weighed
        if self._error and error:
            self.remarks.append(f"The config's error replaces the column of {self.file}.")
        elif self._error:
            return table.numbers(self._error, blanks=True)
        elif not error:
            raise InputError(f"add the error, in the config or as a column of {self.file}")
        return errors


def _with_unit(name: str, unit: str) -> list[str]:
    return [name, f"{name} ({unit})"] if unit else [name]
