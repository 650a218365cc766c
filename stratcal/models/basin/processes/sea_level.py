"""The sea level: a curve whose swings and height may be uncertain."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Discriminator, Tag

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.file_schema import CurveFile
from stratcal.models.basin.files import curve_in_ma
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.process import Fields, Process
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

CHANGES = {
    "amplitude": Quantity("1", "accommodation"),
    "shift": Quantity("m", "accommodation", least=-np.inf),
}


class Curve(CurveFile):
    amplitude: Number = 1
    """Multiplies its swings about its mean over the model's ages."""
    shift: Number = 0
    """Added to it, in m."""


class SeaLevelKeys(Section):
    sea_level: Annotated[
        Annotated[Curve, Tag("<curve>")] | Annotated[float, Tag("<level>")],
        Discriminator(lambda value: "<curve>" if isinstance(value, dict | Curve) else "<level>"),
    ] = 0
    """A curve, or a constant in m."""


@dataclass(frozen=True)
class SeaLevel(Process):
    keys = SeaLevelKeys
    precise = ("sea_swings", "sea_amplitude", "sea_mean")
    knots: Floats  # falling ages, and their levels
    mean: float  # over the model's ages
    changes: Uncertain

    @classmethod
    def declared(cls, declare: Declaration) -> Self:
        given, (start, *_, end) = declare.settings.sea_level, declare.settings.ages
        if not isinstance(given, Curve):
            knots = np.array([[start, end], [given, given]], float)
            return cls(knots, given, Uncertain.known(np.array([1.0, 0.0])))
        knots = _cropped(given, start, end)
        ages = np.clip(knots[0, ::-1], end, start)
        mean = float(np.trapezoid(np.interp(ages, *knots[:, ::-1]), ages) / (start - end))
        return cls(knots, mean, declare.numbers(given, CHANGES, "sea_level_", "model.sea_level"))

    def levels(self, values: Floats) -> Floats:
        """By member and knot."""
        amplitude, shift = self.changes(values).T[..., None]
        return self.knots[1] + (amplitude - 1) * (self.knots[1] - self.mean) + shift

    def shared(self, grid: Grid) -> Fields:
        ages, levels = self.knots
        return {
            "sea_swings": (ages, levels - self.mean),
            "sea_range": np.ptp(levels),
            "sea_speed": abs(np.diff(levels)).sum() / np.ptp(ages),
        }

    def member(self, values: Floats, grid: Grid) -> Fields:
        amplitude, shift = self.changes(values).T
        return {"sea_amplitude": amplitude, "sea_mean": self.mean + shift}


def _cropped(given: Curve, start: float, end: float) -> Floats:
    ages, levels = curve_in_ma(given)
    if ages[-1] < start or ages[0] > end:
        raise InputError(
            f"model.sea_level: {given.file.name} runs from {ages[-1]:g} to {ages[0]:g} Ma, but the "
            f"model from {start:g} to {end:g} Ma; extend it, or check age_unit and model.ages"
        )
    first, last = np.searchsorted(ages, end, side="right") - 1, np.searchsorted(ages, start)
    return np.stack([ages, levels])[:, first : last + 1][:, ::-1].copy()
