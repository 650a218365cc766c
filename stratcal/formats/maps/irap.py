"""Irap classic grids, as text or binary. They may be rotated, anticlockwise about their origin."""

import struct
from typing import Any

import numpy as np

from stratcal.errors import InputError
from stratcal.formats.limits import require_few_nodes
from stratcal.formats.maps.raster import Frame, Map
from stratcal.formats.source import Source
from stratcal.formats.text import MAX_LINES_ABOVE_DATA, without_comments

_BINARY_START = struct.pack(">ii", 32, -996)  # a Fortran record's length, and the format's mark
_HEADER_NUMBERS = 19


def read_irap_binary(source: Source, column: str | None) -> Map | None:
    if not source.content.startswith(_BINARY_START):
        return None
    rows, columns = (int.from_bytes(source.content[at : at + 4]) for at in (8, 44))
    if 4 * rows * columns > len(source.content):
        raise InputError(f"{source.path.name}: too short for its header; export the grid again")
    require_few_nodes(source.path, rows * columns)
    return _map(source, "from_binary_buffer", source.content)


def read_irap_text(source: Source, column: str | None) -> Map | None:
    head = without_comments(source.lines[:MAX_LINES_ABOVE_DATA])
    first = head[0].text.split() if head else []
    if len(first) < 4 or first[0] != "-996":
        return None
    lines = without_comments(source.lines)
    words = " ".join(line.text for line in lines).replace(",", ".").split()
    rows, columns = words[1], "".join(words[8:9])
    count = max(len(words) - _HEADER_NUMBERS, 0)
    if not (rows.isdecimal() and columns.isdecimal() and count == int(rows) * int(columns)):
        raise InputError(
            f"{source.path.name}: {count} values for {rows} rows of {columns}; "
            "export the grid again"
        )
    return _map(source, "from_ascii_string", " ".join(words))


def _map(source: Source, method: str, content: Any) -> Map:
    from surfio import IrapSurface

    name = source.path.name
    try:
        surface = getattr(IrapSurface, method)(content)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{name}: a faulty Irap grid ({error}); export it again") from None
    header = surface.header
    if not (header.xinc and header.yinc and surface.values.size):
        raise InputError(f"{name}: the header's counts and increments span no area; mend them")
    pivot = np.hypot(header.xrot - header.xori, header.yrot - header.yori)
    if header.rot % 360 and pivot > 0.1 * abs(header.xinc):
        raise InputError(
            f"{name}: rotated about a point that is not its origin, which programs read in "
            "different ways; export it rotated about its origin, or unrotated"
        )
    cos, sin = np.cos(np.radians(header.rot)), np.sin(np.radians(header.rot))
    axes = np.array([[cos, -sin], [sin, cos]]) * [header.xinc, header.yinc]
    return Map.in_frame(
        surface.values.T.astype(float), Frame(np.array([header.xori, header.yori]), axes)
    )
