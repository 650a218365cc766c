"""One curve of a LAS well log."""

import io
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError, abridged
from stratcal.formats.source import Source
from stratcal.formats.units import LENGTHS, settled_unit, unit_in

# Logs often hold one of these while their header names another.
_USUAL_NULLS = (-999, -999.25, -9999, -9999.25, -99999)
_LONGEST_STEP = 10  # in usual steps; a longer one is a gap in the log


@dataclass(frozen=True, eq=False)
class Log:
    path: Path
    well_names: list[str]  # any of which may match a well
    curve: str
    unit: str
    depths: Floats  # m, ascending
    values: Floats  # NaN for nulls

    def lengths_within(self, top: float, base: float) -> Floats:
        """How much of a range of depths each sample stands for: halfway to its neighbours."""
        steps = np.diff(self.depths)
        usual = np.median(steps[steps > 0])
        reach = np.pad(np.where(steps > _LONGEST_STEP * usual, usual, steps) / 2, 1, mode="edge")
        upper, lower = self.depths - reach[:-1], self.depths + reach[1:]
        return (np.clip(lower, top, base) - np.clip(upper, top, base)) * ~np.isnan(self.values)


def read_log(path: Path, curve: str, depth_unit: str | None = None) -> Log:
    las = _parsed(path)
    found = [one for one in las.curves if one.mnemonic.casefold() == curve.casefold()]
    if not found:
        known = abridged([one.mnemonic for one in las.curves], 40)
        raise InputError(f"{path.name}: no curve '{curve}'; choose from {known}")
    index = las.curves[0]
    depths, values = (_numbers(path, one) for one in (index, found[0]))
    steps = np.diff(depths)
    if not steps.any():
        raise InputError(f"{path.name}: fewer than two depths under ~A; add the data")
    direction = 1 if depths[-1] > depths[0] else -1
    for row in np.flatnonzero(~(steps * direction >= 0))[:1]:
        raise InputError(
            f"{path.name}: depth {depths[row + 1]:g} after {depths[row]:g} is out of order; "
            "look for a missing value in the rows there, or sort them"
        )
    written = [index.unit, *(one.unit for one in las.well if one.mnemonic == "STRT")]
    stated = {"ft" if unit.lower() == "f" else unit_in(unit) for unit in written} - {None}
    # A header that contradicts itself states nothing.
    unit = stated.pop() if len(stated) == 1 else None
    where = f"{path.name}: the index '{index.mnemonic}'"
    depths = depths * LENGTHS[settled_unit(where, unit, depth_unit, "logs.depth_unit", LENGTHS)]
    values = np.where(np.isin(values, _USUAL_NULLS), np.nan, values)
    names = [path.stem, *(str(one.value) for one in las.well if one.mnemonic in ("WELL", "UWI"))]
    return Log(path, names, curve, found[0].unit, depths[::direction], values[::direction])


def _parsed(path: Path) -> Any:
    import lasio

    # Its warnings are about faults that are either refused here or harmless.
    logging.getLogger("lasio").setLevel(logging.ERROR)
    text = "\n".join(line.text for line in Source(path).lines) + "\n"
    try:
        las = lasio.read(io.StringIO(text))
    except Exception as error:  # lasio raises many kinds, some of them bare
        cause = str(error).strip().splitlines()[-1:] or [type(error).__name__]
        raise InputError(
            f"{path.name}: not a readable LAS file ({cause[0][:200]}); export it as LAS 2.0"
        ) from None
    if any(not one.original_mnemonic for one in las.curves):
        raise InputError(f"{path.name}: more columns under ~A than curves under ~C; list them all")
    return las


def _numbers(path: Path, curve: Any) -> Floats:
    try:
        return np.asarray(curve.data, dtype=float)
    except ValueError as error:
        raise InputError(
            f"{path.name}: the curve '{curve.mnemonic}' holds text ({error}); give it as numbers"
        ) from None
