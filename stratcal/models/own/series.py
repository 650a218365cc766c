"""The outputs of a user's model. A run's record is all their values in one row."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.models.own.output_schema import OutputSettings, Steps
from stratcal.problem.outputs import Output

INDEX = "index"


def tidy(point: float) -> float:
    """So that three steps of 0.1 meet a datum at 0.3."""
    return float(f"{point:.13g}") + 0.0


@dataclass(frozen=True)
class Series:
    """One quantity, at each of its sites and points in turn. It may have neither."""

    name: str
    sites: tuple[str, ...]
    axis: str | None
    at: tuple[float, ...]
    unit: str = ""
    axis_unit: str = ""
    is_sampled: bool = False  # the model can give it at any point
    sites_name_it: bool = False  # as PEST's observations do

    @staticmethod
    def of(name: str, given: OutputSettings, is_sampled: bool) -> "Series":
        at: Iterable[float] = range(given.size or 0)
        if isinstance(steps := given.at, Steps):
            count = int((steps.stop - steps.start) / steps.step + 1e-9) + 1
            decimals = 12 - math.floor(
                math.log10(max(abs(steps.start), abs(steps.stop), steps.step))
            )
            at = (steps.start + steps.step * np.arange(count)).round(decimals).tolist()
        elif steps:
            at = steps
        axis, points = INDEX if given.size else given.axis, tuple(map(tidy, at))
        units = given.unit, given.axis_unit
        return Series(name, tuple(given.sites), axis, points, *units, is_sampled and not given.size)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.sites),) * bool(self.sites) + (len(self.at),) * bool(self.axis)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.name, self.sites, self.axis, self.at

    def with_points(self, more: Iterable[float]) -> "Series":
        return replace(self, at=tuple(sorted({*self.at, *more})))

    def places(self) -> list[tuple[str | None, float | None]]:
        return [(site, point) for site in self.sites or [None] for point in self.at or [None]]

    def outputs(self) -> list[Output]:
        return [self._output(site, point) for site, point in self.places()]

    def _output(self, site: str | None, point: float | None) -> Output:
        words = [None if self.sites_name_it else self.name, site]
        words.append(None if point is None else f"{point:.13g}")
        name, at = "_".join(filter(None, words)), math.nan if point is None else point
        return Output(name, site or self.name, self.name, self.unit, at, at, math.nan, math.nan)


def width(series: Sequence[Series]) -> int:
    return sum(math.prod(each.shape) for each in series)


def observe(records: Arrays) -> Floats:
    return records["outputs"]
