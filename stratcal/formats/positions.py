"""The columns that say where a row lies."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.table import Table

_PAIRS = (("x_km", "y_km"), ("lon", "lat"), ("longitude", "latitude"))
POSITION_COLUMNS = tuple(name for pair in _PAIRS for name in pair)


def positions(table: Table) -> tuple[Floats, Floats, bool]:
    """Each row's x and y, and whether they are longitude and latitude."""
    pairs = [pair for pair in _PAIRS if pair[0] in table or pair[1] in table]
    if len(pairs) != 1:
        raise InputError(
            f"{table.path.name}: needs either the columns x_km and y_km or the columns lon and "
            f"lat, and has {', '.join(table.columns[:20])}; give exactly one of the two pairs"
        )
    x, y = (table.numbers(name) for name in pairs[0])
    geographic = pairs[0] != _PAIRS[0]
    if geographic and (off_earth := np.flatnonzero((np.abs(x) > 360) | (np.abs(y) > 90))).size:
        row = int(off_earth[0])
        raise InputError(
            f"{table.place(row)}: no place has longitude {x[row]:g} and latitude {y[row]:g}; "
            "give decimal degrees, and check that the columns are not swapped"
        )
    return x, y, geographic
