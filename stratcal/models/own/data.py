"""Reads the data of a user's own model: from a table, from the config, or yet to be made."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stratcal.errors import InputError, suggestion
from stratcal.models.own.data_schema import OwnData
from stratcal.models.own.data_table import DataTable, Entry
from stratcal.models.own.series import Series, tidy


class Reading(NamedTuple):
    series: str
    site: str | None
    point: float | None
    value: float
    error: float


class DataSet:
    """One `[observations]` table."""

    def __init__(
        self, name: str, given: OwnData, series: Sequence[Series], fixed: Mapping[str, float]
    ) -> None:
        self.given, self.series = given, _measured(name, given, series)
        self.axis = self.series[0].axis
        self._sites = {s.casefold(): (one, s) for one in self.series for s in one.sites}
        if (given.correlation_length or given.at) and not self.axis:
            raise InputError("the output has no axis; remove at and correlation_length")
        wanted = {self._site(site, "sites")[1].casefold() for site in given.sites or ()}
        sites = [site for _, site in self._sites.values()]
        table = DataTable(given, self.series[0], sites, fixed) if given.file else None
        self.readings = [
            self._reading(*entry)
            for entry in (table.entries() if table else self._from_config(sites))
            if not wanted or str(entry.site).casefold() in wanted
        ]
        self.remarks = table.remarks if table else []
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

    def _from_config(self, sites: list[str]) -> Iterator[Entry]:
        given = self.given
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
                if math.isfinite(value) or given.is_synthetic:
                    yield Entry(site, point, value, given.error or math.nan, "values")
                elif math.isinf(value):
                    raise InputError("values: one is infinite; mend it, or write nan for a gap")


def _measured(name: str, given: OwnData, series: Sequence[Series]) -> list[Series]:
    """The one output that a data set is of or, as in PEST, all that its sites' names tell apart."""
    by_name = {one.name.casefold(): one for one in series}
    if found := by_name.get((given.output or name).casefold()):
        return [found]
    if not given.output and (len(series) == 1 or all(one.sites_name_it for one in series)):
        return list(series)
    remedy = suggestion(given.output or name, [one.name for one in series])
    raise InputError(f'output: say which was measured, with output = "..."; {remedy}')
