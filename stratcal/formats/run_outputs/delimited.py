"""A delimited table with a header, as programs print it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.errors import InputError
from stratcal.formats.columns import Columns
from stratcal.formats.decimals import is_number, number_or_nan, parse_number, why_not
from stratcal.formats.field_numbers import fortran_number
from stratcal.formats.header import Names
from stratcal.formats.run_files import OPEN_END, written_text
from stratcal.formats.run_outputs.names import Name, kept
from stratcal.formats.run_outputs.picking import name_in
from stratcal.formats.run_outputs.selection import Array, OutputFile, Selection
from stratcal.formats.run_outputs.table_head import RULE, split_head
from stratcal.formats.text import COMMENT, SPACES, Line, place


def open_table(
    path: Path, selections: Sequence[Selection], open_end: bool
) -> AbstractContextManager[OutputFile]:
    text = written_text(path, "utf-8")
    if "\0" in text:
        raise InputError(f"{path.name}: not UTF-8 text; a binary file must end in .nc or .h5")
    if not text.strip():
        raise InputError(f"{path.name} is empty; the run may have stopped early")
    if not (open_end or text[-1].isspace() or COMMENT.match(text.rpartition("\n")[2])):
        last_line = text.count("\n") + 1
        raise InputError(f"{place(path, last_line)}: {OPEN_END}")
    numbers = [name for one in selections for name in (*one.value_names, one.axis) if name]
    labels = [one.site_axis for one in selections if one.sites and one.site_axis]
    columns = ([name_in(path.name, name).path for name in names] for names in (numbers, labels))
    return nullcontext(_Table(path, text, *columns))


class _Table:
    def __init__(self, path: Path, text: str, numbers: list[str], labels: list[str]) -> None:
        self._path = path
        self._header, self._first_line, self._body = split_head(path, text, numbers + labels)
        names = Names(path, self._header.names)
        self._columns = {name: names.index(name) for name in numbers + labels}
        self._regular = self._regular_rows(numbers, labels)

    def numbers(self, name: Name) -> Array:
        column = self._columns[name.path]
        if self._regular is not None and self._regular.dtype[column].kind == "f":
            return self._indexed(name, self._regular[f"f{column}"])
        cells = [number_or_nan(self._number, cell) for cell in self._rows.cells(column)]
        return self._indexed(name, np.array(cells))

    def labels(self, name: Name) -> Array:
        column = self._columns[name.path]
        if self._regular is not None:
            return self._indexed(name, self._regular[f"f{column}"])
        return self._indexed(name, np.array(self._rows.cells(column), object))

    def _indexed(self, name: Name, values: NDArray[Any]) -> Array:
        index = name.index_for(self._path.name, values.shape)

        def fault(position: int) -> str:
            row = int(np.arange(values.size)[index].take(position))
            cause = why_not(self._number, self._rows.cells(self._columns[name.path])[row])
            return f"{self._rows.place(row)}, column '{name.path}': {cause}"

        return Array(np.array(values[index]), kept(("",), index), fault)

    def _regular_rows(self, numbers: list[str], labels: list[str]) -> NDArray[Any] | None:
        """The rows at NumPy's speed, or None if they need a look at each cell."""
        body, delimiter = self._body, self._header.delimiter
        if self._may_have_decimal_commas:
            return None
        lines = (body if labels else body.replace("D", "E")).split("\n")
        if "#" in body or ">" in body or "/" in body:
            lines = [line for line in lines if not COMMENT.match(line)]
        # Every column has a field, since only then does NumPy count a row's cells.
        kinds = ["U1"] * len(self._header.names)
        for names, kind in ((numbers, "f8"), (labels, "O")):
            for name in names:
                kinds[self._columns[name]] = kind
        if any(map(str.strip, lines)):
            with suppress(ValueError):
                return np.loadtxt(
                    lines,
                    [(f"f{column}", kind) for column, kind in enumerate(kinds)],
                    comments=None,
                    delimiter=None if delimiter == SPACES else delimiter,
                    quotechar='"',
                    ndmin=1,
                )
        return None

    @cached_property
    def _rows(self) -> Columns:
        numbered = enumerate(self._body.split("\n"), self._first_line)
        lines = [Line(number, text) for number, text in numbered if not RULE.fullmatch(text)]
        remedy = "the run may have stopped early, or else read this layout with an instruction file"
        if not (rows := Columns(self._path, lines, self._header, remedy)):
            raise InputError(
                f"{self._path.name}: no rows under the header; the run may have stopped early"
            )
        return rows

    @cached_property
    def _may_have_decimal_commas(self) -> bool:
        return "," in self._body and (self._header.delimiter != "," or '"' in self._body)

    def _number(self, cell: str) -> float:
        if self._may_have_decimal_commas and is_number(cell):
            return parse_number(cell, self._rows.decimal_mark)
        return fortran_number(cell)
