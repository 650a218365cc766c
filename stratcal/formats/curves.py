"""A quantity against age, such as sea level."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.decimals import is_number
from stratcal.formats.header import Header, name_key
from stratcal.formats.table import Table, read_table
from stratcal.formats.text import (
    COMMENT,
    MAX_LINES_ABOVE_DATA,
    SEPARATORS,
    SPACES,
    Line,
    place,
    read_lines,
    split_line,
    without_comments,
)

_NAME_THE_COLUMNS = "give two columns, age then value, or name the age column and the value column"


def read_curve(
    path: Path | str, age_column: str | None = None, value_column: str | None = None
) -> tuple[Floats, Floats]:
    """Ascending ages, in the file's unit, and their values. A repeated age is a step."""
    path = Path(path)
    if named := [name for name in (age_column, value_column) if name]:
        table = read_table(path, named)
    else:
        lines = read_lines(path)
        table, age_column = Table(path, lines, _two_column_header(path, lines)), "age"
    ages = table.numbers(age_column or _other_column(table, named[0]))
    values = table.numbers(value_column or _other_column(table, age_column or ""))

    steps = np.sign(np.diff(ages))
    if not steps.any():
        raise InputError(f"{path.name}: only one age; a curve needs two or more")
    direction = 1 if steps.sum() >= 0 else -1
    if (backward := np.flatnonzero(steps == -direction)).size:
        row = int(backward[0]) + 1
        raise InputError(
            f"{table.place(row)}: age {ages[row]:g} after {ages[row - 1]:g} is out of order; "
            "correct it, or sort the rows by age"
        )
    return ages[::direction].copy(), values[::direction].copy()


def _other_column(table: Table, name: str) -> str:
    if len(table.columns) != 2:
        raise InputError(f"{table.path.name}: {len(table.columns)} columns; {_NAME_THE_COLUMNS}")
    return next(column for column in table.columns if table.index(column) != table.index(name))


def _two_column_header(path: Path, lines: Sequence[Line]) -> Header:
    """Names for the columns of the first line that is a pair of numbers."""
    for index, line in enumerate(lines[:MAX_LINES_ABOVE_DATA]):
        # Spaces come before commas so that "1,5 2,5" is two numbers.
        for delimiter in () if COMMENT.match(line.text) else (SPACES, *SEPARATORS):
            cells = split_line(line.text, delimiter)
            if [is_number(cell) for cell in cells if cell] == [True, True]:
                names = iter(_names_from_above(path, without_comments(lines[:index]), delimiter))
                return Header([next(names) if cell else "" for cell in cells], delimiter, index)
    raise InputError(f"{path.name}: no line is a pair of numbers; {_NAME_THE_COLUMNS}")


def _names_from_above(path: Path, above: Sequence[Line], delimiter: str) -> list[str]:
    """Age comes first unless a header says otherwise. A damaged row must not pass for a title."""
    names = ["age", "value"]
    for line in above:
        # Tabs, where there are any, keep a cell of several words together.
        mark = "\t" if "\t" in line.text.strip() else delimiter
        cells = [cell for cell in split_line(line.text, mark) if cell]
        if cells and (is_number(cells[0]) or (len(cells) == 2 and is_number(cells[1]))):
            raise InputError(
                f"{place(path, line.number)}: {line.text[:60]!r} is not a pair of numbers; "
                "correct it, or start it with '# ' if it is a title"
            )
        if ["age" in name_key(cell).split("_") for cell in cells] == [False, True]:
            names = ["value", "age"]
    return names
