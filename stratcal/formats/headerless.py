"""Finding where the numbers start in a file whose columns may have no names."""

from collections.abc import Collection, Sequence
from pathlib import Path

from stratcal.errors import InputError
from stratcal.formats.decimals import is_number
from stratcal.formats.header import Header
from stratcal.formats.text import (
    COMMENT,
    MAX_LINES_ABOVE_DATA,
    SEPARATORS,
    SPACES,
    Line,
    place,
    split_line,
)
from stratcal.formats.units import is_row_of_units


def first_numbers(lines: Sequence[Line], counts: Collection[int]) -> Header | None:
    """The first line that holds so many numbers and nothing else, with its cells as the names."""
    for index, line in enumerate(lines[:MAX_LINES_ABOVE_DATA]):
        # Spaces come before commas so that "1,5 2,5" is two numbers.
        for delimiter in () if COMMENT.match(line.text) else (SPACES, *SEPARATORS):
            cells = split_line(line.text, delimiter)
            filled = [cell for cell in cells if cell]
            if len(filled) in counts and all(is_number(c) or c.lower() == "nan" for c in filled):
                return Header(cells, delimiter, index)
    return None


def names_above(path: Path, lines: Sequence[Line], first: Header, row: str) -> list[str] | None:
    """The nearest line above the numbers with a cell for each. A damaged row is no title."""
    names: list[str] | None = None
    width = sum(map(bool, first.names))
    for line in lines[: first.first_row]:
        comment = COMMENT.match(line.text)
        text = line.text[comment.end() if comment else 0 :]
        # Tabs, where there are any, keep a cell of several words together.
        mark = "\t" if "\t" in text.strip() else first.delimiter
        cells = [cell for cell in split_line(text, mark) if cell]
        is_full = len(cells) == width
        if cells and not comment and (is_number(cells[0]) or (is_full and is_number(cells[-1]))):
            raise InputError(
                f"{place(path, line.number)}: {line.text[:60]!r} is not {row}; "
                "correct it, or start it with '# ' if it is a title"
            )
        if is_full and names and is_row_of_units(cells):
            names = [f"{name} {unit}" for name, unit in zip(names, cells, strict=True)]
        elif is_full:
            names = cells
    return names


def named(first: Header, names: Sequence[str]) -> Header:
    left = iter(names)
    return first._replace(names=[next(left) if cell else "" for cell in first.names])
