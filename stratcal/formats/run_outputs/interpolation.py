"""A series at the points that are wanted, and never beyond what the run has reached."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.run_outputs.series import Series

_PRINTING_PRECISION = 1e-5  # six digits, as %g prints
# A date such as 2451545.0 is large beside its steps, so its precision could hide whole rows.
_SHARE_OF_A_STEP = 0.01


def interpolated(where: str, values: Series, axis: Series, at: Floats) -> Floats:
    coordinates = axis.finite()
    if coordinates[0] > coordinates[-1]:
        values, axis = (Series(one.array, one.positions[::-1]) for one in (values, axis))
        coordinates = coordinates[::-1]
    if (back := coordinates[1:] < coordinates[:-1]).any():
        one, other = coordinates[back.argmax() :][:2]
        raise InputError(
            f"{where}: the coordinates {one:.10g} and {other:.10g} are out of order; they must "
            "rise or fall throughout, so name the site_axis if the rows are of several sites"
        )
    at = _within_range(where, coordinates, at)
    above = coordinates.searchsorted(at)
    below = above - (coordinates[above] != at)
    if (coordinates[1:] == coordinates[:-1]).any():
        _refuse_ambiguity(where, values, coordinates, coordinates[np.union1d(below, above)])
    low, high = values.finite(below), values.finite(above)
    step = np.where(below == above, 1, coordinates[above] - coordinates[below])
    return low + (at - coordinates[below]) / step * (high - low)


def _within_range(where: str, coordinates: Floats, at: Floats) -> Floats:
    first, last = float(coordinates[0]), float(coordinates[-1])
    if first <= at.min() and at.max() <= last:
        return at
    slack = np.full(2, _PRINTING_PRECISION * max(abs(first), abs(last)))
    if (steps := np.diff(np.unique(coordinates))).size:
        slack = np.minimum(slack, _SHARE_OF_A_STEP * steps[[0, -1]])
    if not (inside := (first - slack[0] <= at) & (at <= last + slack[1])).all():
        raise InputError(
            f"{where}: {at[inside.argmin()]:.10g} is outside the file's range, {first:.10g} to "
            f"{last:.10g}; the run may have stopped early, or the points are in another unit"
        )
    return at.clip(first, last)


def _refuse_ambiguity(where: str, values: Series, coordinates: Floats, used: Floats) -> None:
    starts, stops = coordinates.searchsorted(used), coordinates.searchsorted(used, "right")
    for coordinate, start, stop in zip(used, starts, stops, strict=True):
        if np.ptp(values.finite(slice(start, stop))):
            raise InputError(
                f"{where}: the coordinate {coordinate:.10g} is repeated with different values; "
                "name the site_axis if the rows are of several sites, or print more digits"
            )
