"""The lithology columns of a table of wells."""

import math
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from stratcal.errors import InputError
from stratcal.formats.header import name_key
from stratcal.formats.table import Table
from stratcal.formats.wells.mixes import Mix, mixes_by_key

_ROUNDED_SUM = 1.021
_PERCENT = ("%", "pct", "percent")
_PERCENTAGES = "if these are percentages, end the column's name with '%'"


def fractions_of_each_row(
    table: Table, lithologies: Sequence[str], mapped: Mapping[str, Mix]
) -> list[dict[str, float]]:
    """Fractions by lithology. A blank cell is not an observation, so it has no entry."""
    mixes = mixes_by_key(lithologies, mapped)
    present = {name: mixes[_rock(name)] for name in table.columns if _rock(name) in mixes}
    _refuse_near_misses(table, lithologies, present)
    columns = {name: _fractions(table, name) for name in present}
    rows = [
        {name: values[row] for name, values in columns.items() if not math.isnan(values[row])}
        for row in range(len(table))
    ]
    for row, fractions in enumerate(rows):
        for name, value in fractions.items():
            if not 0 <= value <= 1:
                remedy = _PERCENTAGES if value > 1 else "leave it blank if unknown"
                raise InputError(
                    f"{table.place(row)}, column '{name}': {value:g} is not a fraction "
                    f"from 0 to 1; {remedy}"
                )
        if (total := sum(fractions.values())) > _ROUNDED_SUM:
            raise InputError(
                f"{table.place(row)}: {' + '.join(fractions)} is {total:g}; "
                "correct the fractions so that they sum to 1 or less"
            )
    return [_in_lithologies(fractions, present) for fractions in rows]


def _rock(column: str) -> str:
    stem, _, last = name_key(column).rpartition("_")
    return stem if last in (*_PERCENT, "fraction") else name_key(column)


def _fractions(table: Table, column: str) -> list[float]:
    in_percent = name_key(column).rpartition("_")[2] in _PERCENT
    return table.numbers(column, blanks=True, percent=in_percent).tolist()


def _in_lithologies(fractions: dict[str, float], present: dict[str, Mix]) -> dict[str, float]:
    """A lithology is known only if every column that adds to it is."""
    kept = 1 - sum(value for column, value in fractions.items() if not present[column])
    totals: dict[str, float] = {}
    for column, mix in present.items() if kept > 0 else ():
        for name, share in mix.items():
            totals[name] = totals.get(name, 0) + share * fractions.get(column, math.nan) / kept
    return {name: total for name, total in totals.items() if not math.isnan(total)}


def _refuse_near_misses(table: Table, lithologies: Sequence[str], present: dict[str, Mix]) -> None:
    rocks = [_rock(name) for name in present]
    for twice in (rock for rock in rocks if rocks.count(rock) > 1):
        raise InputError(f"{table.path.name}: more than one column '{twice}'; keep one")
    others = {name_key(name): name for name in table.columns if name not in present}
    for missing in (name for name in lithologies if not any(name in m for m in present.values())):
        key = name_key(missing)
        alike = get_close_matches(key, others, cutoff=0.75) + [k for k in others if key in k]
        if alike:
            raise InputError(
                f"{table.path.name}: the column '{others[alike[0]]}' looks like the lithology "
                f"'{missing}'; name it '{missing}' or add it to lithology_map, or else remove it"
            )
