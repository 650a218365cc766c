"""The lithology columns of a table of well intervals."""

import math
from collections.abc import Sequence
from difflib import get_close_matches

from stratcal.errors import InputError
from stratcal.formats.header import name_key
from stratcal.formats.table import Table

_ROUNDED_SUM = 1.021


def fractions_of_each_row(table: Table, lithologies: Sequence[str]) -> list[dict[str, float]]:
    """Fractions by lithology. A blank cell is not an observation, so it has no entry."""
    columns = {
        name: table.numbers(name, blanks=True).tolist() for name in _present(table, lithologies)
    }
    rows = [
        {name: values[row] for name, values in columns.items() if not math.isnan(values[row])}
        for row in range(len(table))
    ]
    for row, fractions in enumerate(rows):
        for name, value in fractions.items():
            if not 0 <= value <= 1:
                remedy = "divide percentages by 100" if value > 1 else "leave it blank if unknown"
                raise InputError(
                    f"{table.place(row)}, column '{name}': {value:g} is not a fraction "
                    f"from 0 to 1; {remedy}"
                )
        if (total := sum(fractions.values())) > _ROUNDED_SUM:
            raise InputError(
                f"{table.place(row)}: {' + '.join(fractions)} is {total:g}; "
                "correct the fractions so that they sum to 1 or less"
            )
    return rows


def _present(table: Table, lithologies: Sequence[str]) -> list[str]:
    others = {name_key(name): name for name in table.columns if name not in lithologies}
    for missing in (name for name in lithologies if name not in table):
        key = name_key(missing)
        alike = get_close_matches(key, others, cutoff=0.75) + [k for k in others if key in k]
        if alike:
            raise InputError(
                f"{table.path.name}: the column '{others[alike[0]]}' looks like the lithology "
                f"'{missing}'; name it '{missing}' to use it, or remove it"
            )
    present = [name for name in lithologies if name in table]
    if lithologies and not present:
        raise InputError(
            f"{table.path.name}: no column for any lithology; add one or more of "
            f"{', '.join(lithologies)}, with blank cells where the fraction is unknown"
        )
    return present
