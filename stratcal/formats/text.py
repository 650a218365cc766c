"""Numbered lines, and lines as cells."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple, overload

from stratcal.errors import InputError

MAX_LINES_ABOVE_DATA = 500
SEPARATORS = ("\t", ";", ",", "|")
SPACES = " "  # the delimiter that stands for any run of spaces and tabs
# A well named "#1" and a spreadsheet's "#N/A" or "#REF!" are data.
COMMENT = re.compile(r"\s*(#+(?!\d|N/A|[A-Z/0]+[!?])|>|//)")


class Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Lines(Sequence[Line]):
    """Makes a `Line` only when asked, since making one takes longer than reading its numbers."""

    numbers: Sequence[int]
    texts: Sequence[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Line]:
        return map(Line, self.numbers, self.texts)

    @overload
    def __getitem__(self, at: int) -> Line: ...
    @overload
    def __getitem__(self, at: slice) -> "Lines": ...
    def __getitem__(self, at: int | slice) -> "Line | Lines":
        if isinstance(at, slice):
            return Lines(self.numbers[at], self.texts[at])
        return Line(self.numbers[at], self.texts[at])

    def where(self, keep: Callable[[str], object]) -> "Lines":
        kept = list(map(keep, self.texts))
        return Lines(list(compress(self.numbers, kept)), list(compress(self.texts, kept)))


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def place(path: Path, line_number: int) -> str:
    return f"{path.name}, {'row' if is_workbook(path) else 'line'} {line_number}"


def without_comments(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if not COMMENT.match(line.text)]


def split_lines(
    path: Path, lines: Sequence[Line], delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not blank. A quoted cell may span lines."""
    texts = (_tidy(line.text, delimiter) + "\n" for line in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 0
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield lines[start].number, cells
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{place(path, lines[start].number)}: cannot be split into cells ({error}); "
            'check that each opening " has a closing one at the end of its cell'
        ) from None


def split_line(text: str, delimiter: str) -> list[str]:
    """The cells, up to the last filled one, of a line that may be a title and not a row."""
    try:
        row = next(csv.reader([_tidy(text, delimiter)], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _tidy(text: str, delimiter: str) -> str:
    if delimiter == SPACES:
        return text.replace("\t", " ").strip()
    # The csv module objects to padding after a closing quote.
    return re.sub(rf'" ++(?={re.escape(delimiter)}|$)', '"', text) if '" ' in text else text
