"""ZMAP+ grids: a header between two '@' lines, then columns from the west, each from the north."""

import io
import re

import numpy as np

from stratcal.errors import InputError
from stratcal.formats.maps.raster import Map, is_flag
from stratcal.formats.source import Source
from stratcal.formats.text import MAX_LINES_ABOVE_DATA

_HEADER = re.compile(r"\s*@.*,\s*GRID\s*,", re.I)
_RUN_ON = re.compile(r"-(?<=\d-)")  # a negative number that fills its field touches the one before


def read_zmap(source: Source, column: str | None) -> Map | None:
    if not any(_HEADER.match(line.text) for line in source.lines[:MAX_LINES_ABOVE_DATA]):
        return None
    # ZMAPGrid itself fails on a null value that is given in the header's field for text.
    from zmapio.reader import read_file_contents

    name = source.path.name
    kept = (line.text for line in source.lines if not line.text.lstrip().startswith(("!", "#")))
    text = _RUN_ON.sub(" -", "\n".join(kept))
    try:
        _, header, values = read_file_contents(io.StringIO(text), float)
        nx, ny = header["no_cols"], header["no_rows"]
        flags = [float(header[key]) for key in ("null_value", "null_value_2") if header[key]]
    except (IndexError, ValueError) as error:
        raise InputError(f"{name}: a faulty ZMAP+ grid ({error}); export it again") from None
    if values is None or values.size != nx * ny:
        count = 0 if values is None else values.size
        raise InputError(f"{name}: {count} values for {ny} rows of {nx}; export the grid again")
    dx, dy = (header[f"max_{axis}"] - header[f"min_{axis}"] for axis in "xy")
    if min(nx, ny) < 2 or not (dx > 0 and dy > 0):
        raise InputError(f"{name}: the header's rows, columns and limits span no area; mend them")
    if header["decimal_places"] and "." not in text.rpartition("\n@")[2]:
        raise InputError(
            f"{name}: the values have no decimal point, and the header implies "
            f"{header['decimal_places']} decimals; set that field to 0 if they are whole numbers, "
            "or export the grid with decimal points"
        )
    for flag in flags:
        values[is_flag(values, flag)] = np.nan
    x = np.linspace(header["min_x"], header["max_x"], nx)
    y = np.linspace(header["min_y"], header["max_y"], ny)
    return Map(x, y, values.reshape(nx, ny).T[::-1].copy(), (dx / (nx - 1), dy / (ny - 1)))
