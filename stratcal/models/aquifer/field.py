"""The field of ln k that the config describes."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.models.aquifer.grid import Grid
from stratcal.models.aquifer.schema import FieldSettings
from stratcal.problem.fields import squared_exponential


@dataclass(frozen=True)
class LogField:
    mean: Floats  # (y, x)
    patterns: Floats  # (terms, y, x)


def build_field(settings: FieldSettings, grid: Grid) -> LogField:
    given = settings.expansion
    assert given and given.terms
    modes = squared_exponential(grid.x, grid.y, *given.length_km, given.terms)
    return LogField(np.zeros((grid.ny, grid.nx)), given.variance**0.5 * modes.patterns)
