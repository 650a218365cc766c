"""The rows under a header as columns of cells, for users' tables and programs' alike."""

import csv
from array import array
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.decimals import decimal_mark
from stratcal.formats.header import Header
from stratcal.formats.text import SPACES, Line, place, split_lines, without_comments

_BATCH = 500  # rows
_BETWEEN = "\0"  # which no text file holds


def all_numbers(texts: Sequence[str], header: Header) -> Floats | None:
    """The rows at once, or None unless each line is a full row of plain, finite numbers."""
    # Among semicolons 1.250 can mean 1250, and NumPy splits at the no-break space in 1 250.
    if header.delimiter == ";" or not "".join(texts).replace("\t", " ").isprintable():
        return None
    if not texts or max(map(len, texts)) > csv.field_size_limit():
        return None
    delimiter = None if header.delimiter == SPACES else header.delimiter
    try:
        rows = np.loadtxt(texts, delimiter=delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    return (
        rows if rows.shape == (len(texts), len(header.names)) and np.isfinite(rows).all() else None
    )


class Columns:
    """A column is kept as one string, since a string for each cell takes ten times the memory."""

    def __init__(self, path: Path, body: Sequence[Line], header: Header, remedy: str) -> None:
        """`remedy` is for a row with too few or too many cells."""
        self._path, self._delimiter = path, header.delimiter
        self._line_numbers, width = array("q"), len(header.names)
        pieces: list[list[str]] = [[] for _ in header.names]
        rows = split_lines(path, without_comments(body), header.delimiter)
        while batch := dict(islice(rows, _BATCH)):
            for number, cells in batch.items():
                if len(cells) != width and (len(cells) < width or any(cells[width:])):
                    fault = f"expected {width} cells, found {len(cells)}"
                    raise InputError(f"{place(path, number)}: {fault}; {remedy}")
            self._line_numbers.extend(batch)
            for column, piece in zip(pieces, zip(*batch.values(), strict=False), strict=False):
                column.append(_BETWEEN.join(piece))
        self._columns = [_BETWEEN.join(column) for column in pieces]

    def __len__(self) -> int:
        return len(self._line_numbers)

    def place(self, row: int) -> str:
        return place(self._path, self._line_numbers[row])

    def cells(self, column: int) -> list[str]:
        return self._columns[column].split(_BETWEEN)

    @property
    def first_row(self) -> list[str]:
        return [column.partition(_BETWEEN)[0] for column in self._columns]

    @cached_property
    def decimal_mark(self) -> str | None:
        return decimal_mark((one.replace(_BETWEEN, "\n") for one in self._columns), self._delimiter)
