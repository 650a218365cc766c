"""ESRI ASCII grids: lines of a key and a number, then the rows from north to south."""

import re
from itertools import chain

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.decimals import decimal_mark, is_number, parse_number, plain_numbers
from stratcal.formats.maps.raster import Map, is_flag
from stratcal.formats.source import Source
from stratcal.formats.text import MAX_LINES_ABOVE_DATA, Line, place, without_comments

_SETTING = re.compile(
    r"\s*(ncols|nrows|[xy]llcenter|[xy]llcorner|cellsize|d[xy]|nodata(?:_value)?)\s+(\S+)\s*", re.I
)


def read_esri(source: Source, column: str | None) -> Map | None:
    path, lines = source.path, source.lines
    matches = [_SETTING.fullmatch(line.text) for line in lines[:MAX_LINES_ABOVE_DATA]]
    found = {match[1].lower(): (index, match[2]) for index, match in enumerate(matches) if match}
    if not found.keys() & {"ncols", "nrows"}:
        return None
    body = without_comments(lines[max(index for index, _ in found.values()) + 1 :])
    rows = ("\n".join(line.text.split()) for line in body)
    mark = decimal_mark(chain((cell for _, cell in found.values()), rows), " ")

    def number(line_number: int, cell: str) -> float:
        try:
            return np.nan if cell.lower() == "nan" else parse_number(cell, mark)
        except ValueError as error:
            raise InputError(f"{place(path, line_number)}: {error}") from None

    def numbers(line: Line) -> Floats:
        values = plain_numbers(cells := line.text.split(), mark)
        for at in np.flatnonzero(np.isnan(values)).tolist():
            values[at] = number(line.number, cells[at])
        return values

    def setting(*keys: str) -> float:
        for index, cell in (found[key] for key in keys if key in found):
            if is_number(cell):
                return number(lines[index].number, cell)
        raise InputError(f"{path.name}: the header gives no number for '{keys[0]}'; add one")

    nx, ny = setting("ncols"), setting("nrows")
    dx, dy = setting("cellsize", "dx"), setting("cellsize", "dy")
    if min(nx, ny, dx, dy) <= 0 or nx % 1 or ny % 1:
        raise InputError(f"{path.name}: give whole ncols and nrows, and a cellsize, all above 0")
    values = np.concatenate([np.empty(0), *map(numbers, body)])
    if values.size != nx * ny:
        raise InputError(
            f"{path.name}: {values.size} values for {ny:g} rows of {nx:g}; "
            "correct nrows and ncols, or export the grid again"
        )
    if len(body) == nx != ny and all(len(line.text.split()) == ny for line in body):
        raise InputError(f"{path.name}: {nx:g} rows of {ny:g} values; swap nrows and ncols")
    for index, cell in (found[key] for key in found if key.startswith("nodata")):
        values[is_flag(values, number(lines[index].number, cell))] = np.nan

    x, y = (
        setting(f"{axis}llcorner", f"{axis}llcenter")
        + step * (np.arange(count) + 0.5 * (f"{axis}llcorner" in found))
        for axis, step, count in (("x", dx, nx), ("y", dy, ny))
    )
    return Map(x, y, values.reshape(y.size, x.size)[::-1].copy(), (dx, dy))
