"""The data sets of an aquifer, as single values with their places."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError, suggestion
from stratcal.formats.table import read_table
from stratcal.models.aquifer.data_schema import CurveData, HeadData

TIME = "pore_volumes"
LATEST = 100  # pore volumes; later times are more likely days
TIME_DECIMALS = 9  # times that agree this far are one
MARGIN = 0.5  # by which noise may take a share outside 0 to 1


class Flow(NamedTuple):
    well: str
    time: float
    value: float


class Head(NamedTuple):
    name: str
    x: float
    y: float
    value: float
    place: str


def flows(given: CurveData, wells: list[str], times: Floats, key: str) -> Iterator[Flow]:
    """Synthetic data lie at `times`."""
    for well in given.wells or ():
        if well not in wells:
            raise InputError(f"{key}.wells: the model has no '{well}'; {suggestion(well, wells)}")
    chosen = list(dict.fromkeys(given.wells or wells))
    if not given.file:
        yield from (Flow(well, time, np.nan) for well in chosen for time in times.tolist())
        return
    table = read_table(given.file, [TIME, *(given.wells or ())])
    if not given.wells:
        chosen = [well for well in wells if well in table]
        for column in table.columns:
            if table.index(column) not in map(table.index, [TIME, *chosen]):
                raise InputError(
                    f"{key}: {given.file.name} has a column '{column}' that is no well of the "
                    f"model; choose columns with wells = [...], or {suggestion(column, wells)}"
                )
    times = table.numbers(TIME).round(TIME_DECIMALS)
    for row in np.flatnonzero((times < 0) | (times > LATEST))[:1].tolist():
        raise InputError(
            f"{table.place(row)}: {TIME} must lie from 0 to {LATEST}; give the time as the volume "
            "injected over the aquifer's pore volume"
        )
    if len({table.index(well) for well in chosen}) < len(chosen):
        raise InputError(
            f"{key}: two wells' names differ too little to tell their columns apart; rename one"
        )
    for well in chosen:
        values = table.numbers(well, blanks=True)
        # At time 0 the flow is 0 in every member, which says nothing.
        for row in np.flatnonzero(~np.isnan(values) & (times > 0)).tolist():
            _require_share(values[row], table.place(row), "the well's outflow")
            yield Flow(well, float(times[row]), values[row])


def heads(given: HeadData, key: str) -> Iterator[Head]:
    for name, (x, y) in (given.at or {}).items():
        yield Head(name, x, y, np.nan, f"{key}.at.{name}")
    if given.file:
        table = read_table(given.file, ["name", "x_km", "y_km", "head"])
        names, values = table.text("name"), table.numbers("head", blanks=True)
        east, north = table.numbers("x_km").tolist(), table.numbers("y_km").tolist()
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            place = table.place(row)
            if not names[row]:
                raise InputError(f"{place}: this head has no name; give it one")
            _require_share(values[row], place, "the drop from the spill to the wells")
            yield Head(names[row], east[row], north[row], values[row], place)


def _require_share(value: float, place: str, whole: str) -> None:
    if abs(value - 0.5) > 0.5 + MARGIN:
        raise InputError(f"{place}: {value:g} is far outside 0 to 1; give it as a share of {whole}")
