"""A log's samples as the fractions of a well's intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError, abridged
from stratcal.formats.wells.las import Log
from stratcal.formats.wells.mixes import Mix, blend
from stratcal.formats.wells.well import Interval, Well

# From a log, and the length that each sample stands for, to the length of each mix.
Reading = Callable[[Log, Floats], list[tuple[Mix, float]]]
_PERCENT = ("%", "pct", "perc", "percent")
_OVERSHOOT = 0.5  # a computed shale volume may stray this far outside 0 to 1, and is clipped


@dataclass(frozen=True)
class ByCode:
    codes: Mapping[float, Mix]

    def __call__(self, log: Log, lengths: Floats) -> list[tuple[Mix, float]]:
        found = np.unique(log.values[lengths > 0])
        if unknown := [code for code in found if code not in self.codes]:
            depth = log.depths[(log.values == unknown[0]) & (lengths > 0)][0]
            raise InputError(
                f"{log.path.name}, at {depth:g} m: '{log.curve}' has codes with no meaning: "
                f"{abridged([f'{code:.10g}' for code in unknown], 10)}; add each to logs.codes, "
                "as a lithology, a mix, or {} to leave it out"
            )
        return [(self.codes[code], lengths[log.values == code].sum()) for code in found]


@dataclass(frozen=True)
class ByShaleVolume:
    shale: Mix
    clean: Mix
    limits: tuple[float, float] | None  # the curve's values in clean rock and in shale

    def __call__(self, log: Log, lengths: Floats) -> list[tuple[Mix, float]]:
        low, high = self.limits or (0, 100 if log.unit.lower() in _PERCENT else 1)
        used = lengths > 0
        volume = (log.values[used] - low) / (high - low)
        if not self.limits and (stray := np.flatnonzero(abs(volume - 0.5) > 0.5 + _OVERSHOOT)).size:
            raise InputError(
                f"{log.path.name}, at {log.depths[used][stray[0]]:g} m: '{log.curve}' is "
                f"{log.values[used][stray[0]]:g}, far outside 0 to {high:g}; add "
                "logs.shale_range = [CLEAN, SHALE], such as [0, 100] for percentages"
            )
        shale = float(volume.clip(0, 1) @ lengths[used])
        return [(self.shale, shale), (self.clean, max(lengths.sum() - shale, 0))]


def with_log(
    well: Well, log: Log, reading: Reading, lithologies: list[str], least_coverage: float
) -> tuple[Well, list[Interval]]:
    """The well with the log's fractions, and the intervals of which the log shows too little."""
    intervals, uncovered = [], []
    for interval in well.intervals:
        top, thickness = interval.top_depth, interval.thickness
        parts = (
            reading(log, log.lengths_within(top, top + thickness)) if top + thickness > top else []
        )
        seen = sum(length for mix, length in parts if mix)
        if seen and seen >= least_coverage * thickness * (1 - 1e-9):
            interval = replace(interval, fractions=blend(parts, lithologies))
        elif thickness:
            uncovered.append(interval)
        intervals.append(interval)
    return Well(well.site, intervals), uncovered
