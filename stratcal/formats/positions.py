"""The columns that say where a row lies."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.measures import Measure
from stratcal.formats.table import Table
from stratcal.formats.units import COORDINATES, unit_in

_UNITS = {unit: COORDINATES[unit] for unit in ("km", "m", "ft", "degrees")}
_PLANE = [Measure(stems, _UNITS, "coordinates") for stems in (("x", "easting"), ("y", "northing"))]
_GLOBE = [
    Measure(stems, {"degrees": 1}, "coordinates")
    for stems in (("lon", "long", "longitude"), ("lat", "latitude"))
]
EAST_COLUMNS, NORTH_COLUMNS = (
    one.names + other.names for one, other in zip(_PLANE, _GLOBE, strict=True)
)
POSITION_COLUMNS = ("x_km", "y_km", "x_m", "y_m", "lon", "lat", *EAST_COLUMNS, *NORTH_COLUMNS)


def positions(table: Table, coordinates: str | None = None) -> tuple[Floats, Floats, str | None]:
    """Each row's x and y, and the unit that their columns state.

    Where a table has both a plane and a geographic pair, `coordinates` chooses.
    """
    pairs = [pair for pair in (_PLANE, _GLOBE) if any(axis.is_in(table) for axis in pair)]
    if len(pairs) == 2 and coordinates:
        del pairs[coordinates != "degrees"]
    if len(pairs) != 1:
        choice = ', or choose with coordinates = "degrees", "m", "km" or "ft"' if pairs else ""
        raise InputError(
            f"{table.path.name}: needs either x and y (as x_km, x_m or x_ft) or lon and lat, and "
            f"has {', '.join(table.columns[:20])}; give exactly one of the two pairs{choice}"
        )
    names = [axis.column(table) for axis in pairs[0]]
    units = {"degrees" if pairs[0] is _GLOBE else unit_in(name) for name in names}
    if len(units) > 1:
        raise InputError(f"{table.path.name}: {' and '.join(names)} differ in unit; give both one")
    x, y = (table.numbers(name) for name in names)
    unit = units.pop()
    off_earth = np.flatnonzero((np.abs(x) > 360) | (np.abs(y) > 90))
    if (unit or coordinates) == "degrees" and off_earth.size:
        row = int(off_earth[0])
        raise InputError(
            f"{table.place(row)}: no place has longitude {x[row]:g} and latitude {y[row]:g}; "
            "give decimal degrees, and check that the columns are not swapped"
        )
    return x, y, unit
