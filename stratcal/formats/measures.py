"""Columns of lengths or ages, whose unit is in their name or else in the config."""

from typing import NamedTuple

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.table import Table
from stratcal.formats.units import SPELLINGS, Units, settled_unit, unit_in


class Measure(NamedTuple):
    stems: tuple[str, ...]  # the column's names, less their unit
    units: Units
    unit_key: str
    column_key: str | None = None

    @property
    def names(self) -> list[str]:
        endings = [f"_{word}" for unit in self.units for word in SPELLINGS[unit]]
        return [stem + ending for stem in self.stems for ending in (*endings, "")]

    def is_in(self, table: Table) -> bool:
        return any(name in table for name in self.names)

    def column(self, table: Table) -> str:
        found = [name for name in self.names if name in table]
        if len(found) > 1:
            remedy = f'choose with {self.column_key} = "NAME"' if self.column_key else "keep one"
            raise InputError(f"{table.path.name}: has the columns {' and '.join(found)}; {remedy}")
        table.index(name := (found or self.names)[0])
        return name

    def read(
        self, table: Table, unit: str | None, column: str | None = None, *, blanks: bool = False
    ) -> Floats:
        """In the model's unit. `unit` and `column` are the config's, if it gives them."""
        name = column or self.column(table)
        values = table.numbers(name, blanks=blanks)
        where = f"{table.path.name}: the column '{name}'"
        unit = settled_unit(where, unit_in(name), unit, self.unit_key, self.units)
        return converted(values, self.units[unit])


def converted(values: Floats, factor: float) -> Floats:
    # Dividing makes 12300 ka the same number as 12.3 Ma, which multiplying by 0.001 does not.
    return values / 1000 if factor == 1e-3 else values * factor
