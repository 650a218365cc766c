"""Maps that may be uncertain: fixed patterns, each times a number that may be a parameter."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.models.basin.files import sample_map
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.value_schema import MapOrNumber, MapSettings
from stratcal.problem.fields import squared_exponential
from stratcal.problem.parameters import Parameters, Quantity, Uncertain
from stratcal.problem.priors import STANDARD_NORMAL

MOST_FIELD_BYTES = 4e8


@dataclass(frozen=True)
class UncertainMap:
    patterns: Floats  # (terms, cells)
    weights: Uncertain

    def __call__(self, values: Floats) -> Floats:
        # A matrix product would round in a way that depends on the size of the batch.
        total = np.zeros((len(values), self.patterns.shape[1]))
        for weight, pattern in zip(self.weights(values).T, self.patterns, strict=True):
            total += weight[:, None] * pattern
        return total


def declare_map(
    parameters: Parameters, grid: Grid, given: MapOrNumber, name: str, quantity: Quantity, key: str
) -> UncertainMap:
    settings = given if isinstance(given, MapSettings) else MapSettings(value=given)
    patterns: list[Floats]
    if settings.value is not None:
        patterns = [np.ones(grid.cells)]
        weights = [parameters.declare(settings.value, name, quantity, key)]
    elif ramp := settings.ramp:
        (x, y), bearing = grid.centres(), np.radians(ramp.azimuth)
        distance = np.round(x * np.sin(bearing) + y * np.cos(bearing), 9)
        share = (distance - distance.min()) / (np.ptp(distance) or 1)
        patterns = [1 - share, share]
        weights = [
            parameters.declare(getattr(ramp, end), f"{name}_{end}", quantity, f"{key}.ramp.{end}")
            for end in ("start", "end")
        ]
    else:
        patterns, weights = [_whole_map(grid, settings, quantity, key)], [Uncertain.known(1)]
    if field := settings.random_field:
        if (needed := 8 * field.terms * grid.cells) > MOST_FIELD_BYTES:
            raise InputError(
                f"{key}.random_field.terms: {field.terms:,} terms on {grid.cells:,} cells need "
                f"{needed / 1e9:.1f} GB, more than the limit of {MOST_FIELD_BYTES / 1e9:g} GB; "
                "use fewer"
            )
        length, score = field.length_km, Quantity("1", quantity.group, least=-np.inf)
        modes = squared_exponential(grid.x, grid.y, length, length, field.terms).patterns
        for number, mode in enumerate(modes, 1):
            patterns.append(field.sd * mode.ravel())
            weights.append(parameters.declare(STANDARD_NORMAL, f"{name}_mode{number}", score, key))
    return UncertainMap(np.array(patterns), Uncertain.stack(weights))


def _whole_map(grid: Grid, settings: MapSettings, quantity: Quantity, key: str) -> Floats:
    values, (x, y) = sample_map(grid, settings, key, unit=quantity.unit), grid.centres()
    if (bad := np.flatnonzero(grid.inside & ~(values >= quantity.least))).size:
        where = f"at x = {x[bad[0]]:g} km, y = {y[bad[0]]:g} km"
        if np.isnan(values[bad[0]]):
            raise InputError(
                f"{key}: {settings.file} has no value {where}; the map must cover the whole basin, "
                "so fill its holes, extend it, or change model.grid"
            )
        raise InputError(
            f"{key}: {settings.file} holds {values[bad[0]]:g} {where}; "
            f"make it {quantity.describe_limits()}"
        )
    return np.where(grid.inside, values, 0.0)
