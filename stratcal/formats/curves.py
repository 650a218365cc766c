"""A quantity against age, such as sea level."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.header import name_key
from stratcal.formats.headerless import first_numbers, named, names_above
from stratcal.formats.measures import Measure
from stratcal.formats.source import Source, as_source
from stratcal.formats.table import Table, read_table
from stratcal.formats.units import AGES, unit_in

_NAME_THE_COLUMNS = (
    "give two columns, age then value, or name the age column and the value column "
    "with age_column and level_column"
)
_AGE = Measure(("age",), AGES, "age_unit", "age_column")


class Curve(NamedTuple):
    ages: Floats  # ascending; a repeated age is a step
    values: Floats
    age_unit: str | None  # as the header states them
    value_unit: str | None


def read_curve(
    file: Source | Path | str, age_column: str | None = None, value_column: str | None = None
) -> Curve:
    source = as_source(file)
    path = source.path
    if not (age_column or value_column):
        age_column = _age_column_if_wide(source)
    if given := [name for name in (age_column, value_column) if name]:
        table = read_table(source, given)
        columns = [name or _other_column(table, given[0]) for name in (age_column, value_column)]
        headings = [table.name(name) for name in columns]
    else:
        (table, headings), columns = _two_columns(source), ["age", "value"]
    ages, values = (table.numbers(name) for name in columns)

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
    return Curve(ages[::direction].copy(), values[::direction].copy(), *map(unit_in, headings))


def _age_column_if_wide(source: Source) -> str | None:
    """None for a file of two columns, which needs no header."""
    has_pairs = first_numbers(source.lines, [2]) is not None
    try:
        table = read_table(source, _AGE.names, require_all=False)
    except InputError as error:
        if has_pairs:
            return None
        raise InputError(f"{error}; or else {_NAME_THE_COLUMNS}") from None
    return None if has_pairs and len(table.columns) <= 2 else _AGE.column(table)


def _other_column(table: Table, name: str) -> str:
    others = [column for column in table.columns if table.index(column) != table.index(name)]
    if len(others := table.without_remarks(others) or others) != 1:
        raise InputError(f"{table.path.name}: {len(table.columns)} columns; {_NAME_THE_COLUMNS}")
    return others[0]


def _two_columns(source: Source) -> tuple[Table, list[str]]:
    """The table, and the headings of its age and value. Age comes first unless they say not."""
    path, lines = source.path, source.lines
    first = first_numbers(lines, [2])
    assert first
    headings = names_above(path, lines, first, "a pair of numbers") or ["", ""]
    order = -1 if [_is_age(heading) for heading in headings] == [False, True] else 1
    return Table(path, lines, named(first, ["age", "value"][::order])), headings[::order]


def _is_age(heading: str) -> bool:
    return "age" in name_key(heading).split("_") or unit_in(heading) in AGES
