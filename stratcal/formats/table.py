"""Tables in delimited text or a workbook, read as people save them; and CSV written."""

import csv
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.files import replacing
from stratcal.formats.columns import Columns, all_numbers
from stratcal.formats.decimals import BLANKS, is_number, parse_number, plain_numbers
from stratcal.formats.header import Header, Names, find_header, name_key
from stratcal.formats.source import Source, as_source
from stratcal.formats.text import Lines, is_workbook, place
from stratcal.formats.units import is_row_of_units

_TOTALS = ("total", "totals", "grand_total", "sum", "mean", "average")


class Table:
    """The rows under a header. Names match whatever their case, spaces and punctuation."""

    def __init__(self, path: Path, lines: Lines, header: Header) -> None:
        self.path = path
        self.columns = [name for name in header.names if name]
        self._header, self._names = header, Names(path, header.names)
        self._body = lines[header.first_row :]
        self._plain = None if is_workbook(path) else all_numbers(self._body.texts, header)
        if self._plain is None:
            self._require_data()

    @cached_property
    def _rows(self) -> Columns:
        remedy = (
            "give each column one cell, put quotes round a cell that holds "
            f"{self._header.delimiter!r}, and start a remark with '# '"
        )
        return Columns(self.path, self._body, self._header, remedy)

    def _require_data(self) -> None:
        if not self._rows:
            raise InputError(f"{self.path.name}: no rows under the header; add the data")
        self._refuse_totals()
        if is_row_of_units(self._rows.first_row):
            raise InputError(
                f"{self.place(0)}: a row of units; remove it, and put each unit in its column's "
                "name, as in 'Depth (m)'"
            )

    def __len__(self) -> int:
        return len(self._rows if self._plain is None else self._plain)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def place(self, row: int) -> str:
        if self._plain is not None:
            return place(self.path, self._body.numbers[row])
        return self._rows.place(row)

    def text(self, name: str) -> list[str]:
        return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in self._cells(name)]

    def numbers(self, name: str, *, blanks: bool = False, percent: bool = False) -> Floats:
        """A column of finite numbers. With `blanks`, an empty cell or 'NA' is NaN.

        With `percent`, each is divided by 100. So is any cell that ends with '%'.
        """
        if self._plain is not None:
            return self._plain[:, self.index(name)] / (100 if percent else 1)
        cells = self._cells(name)
        # A workbook's true numbers say nothing of how its owner types one as text.
        mark = None if is_workbook(self.path) else self._rows.decimal_mark
        values = plain_numbers(cells, mark) / (100 if percent else 1)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            cell = cells[row]
            try:
                if not (blanks and cell.lower() in BLANKS):
                    values[row] = parse_number(cell.removesuffix("%").rstrip(), mark)
                    values[row] /= 100 if percent or cell.endswith("%") else 1
            except ValueError as error:
                raise InputError(f"{self.place(row)}, column '{name}': {error}") from None
        return values

    def index(self, name: str) -> int:
        """The position of the one column with this name."""
        return self._names.index(name)

    def without_remarks(self, names: Iterable[str]) -> list[str]:
        """Those of the columns that hold a number."""
        if self._plain is not None:
            return [name for name in names if self.numbers(name).size]
        return [name for name in names if any(map(is_number, self._cells(name)))]

    def name(self, name: str) -> str:
        """The column's name as the header has it."""
        return self._header.names[self.index(name)]

    def _cells(self, name: str) -> list[str]:
        return self._rows.cells(self.index(name))

    def _refuse_totals(self) -> None:
        *labels, label = self._rows.cells(0)
        if name_key(label) in _TOTALS and label not in labels:
            raise InputError(
                f"{self.place(-1)}: '{label}' looks like a row of totals; remove or rename it"
            )


def read_table(
    file: Source | Path | str, wanted: Sequence[str], *, require_all: bool = True
) -> Table:
    """The table whose header holds the wanted names, or any of them if not `require_all`."""
    source = as_source(file)
    path, lines = source.path, source.lines
    table = Table(path, lines, find_header(path, lines, wanted))
    for name in wanted if require_all else ():
        table.index(name)
    return table


def write_table(path: Path | str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file, whole or not at all."""
    with replacing(Path(path)) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows(map(_never_a_formula, row) for row in chain([header], rows))


def _never_a_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) and not is_number(cell):
        return f"'{cell}"
    return cell
