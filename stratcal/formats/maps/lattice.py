"""The rows and columns of points on a rotated grid."""

from collections.abc import Callable

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.formats.maps.raster import Frame

_ROUNDING_IN_CELLS = 0.1
_MOST_BEARINGS = 20_000


def turned_indices(x: Floats, y: Floats) -> tuple[Ints, Ints] | None:
    """Each point's column and row, or None unless its neighbours show a rotated grid."""
    counts = np.unique(x).size, np.unique(y).size
    # A rotated grid has points at no more than about half of the crossings of its x and y.
    if max(counts) < 3 or counts[0] * counts[1] < 1.5 * x.size:
        return None
    from scipy.spatial import KDTree

    points, sample = np.column_stack([x, y]), slice(None, None, 1 + x.size // _MOST_BEARINGS)
    distance, neighbour = KDTree(points).query(points[sample], k=2)
    plane = (x - x.mean()) + 1j * (y - y.mean())
    bearings = np.angle(plane[neighbour[:, 1]] - plane[sample])
    quarter_turns = np.exp(4j * bearings).mean()  # alike for the four ways along a grid's lines
    if np.median(np.abs(np.sin(2 * bearings))) < 1e-6 or abs(quarter_turns) < 0.9:
        return None
    level, nearest = plane * np.exp(-0.25j * np.angle(quarter_turns)), np.median(distance[:, 1])
    return line_numbers(level.real, nearest / 2), line_numbers(level.imag, nearest / 2)


def line_numbers(along: Floats, least_step: float = 0) -> Ints:
    """Which of some evenly spaced lines each coordinate is on, counting from 0."""
    distinct, which = np.unique(along, return_inverse=True)
    gaps = np.diff(distinct)
    steps = gaps[gaps > least_step]
    step = np.quantile(steps, 0.5, method="lower") if steps.size else np.inf
    return np.concatenate([[0], np.cumsum(np.round(gaps / step))]).astype(int)[which]


def fitted_frame(
    columns: Ints, rows: Ints, x: Floats, y: Floats, place: Callable[[int], str]
) -> Frame:
    """The frame that takes each column and row to its point."""
    design, points = np.column_stack([np.ones(x.size), columns, rows]), np.column_stack([x, y])
    fit, _, rank, _ = np.linalg.lstsq(design, points)
    origin, axes = fit[0], fit[1:].T
    if rank < 3 or np.linalg.cond(axes) > 1e6:
        raise InputError(f"{place(0)}: the points lie along one line; give a map of an area")
    offset = np.abs(np.linalg.solve(axes, (points - design @ fit).T)).max(axis=0)
    if offset.max() > _ROUNDING_IN_CELLS:
        worst = int(offset.argmax())
        raise InputError(
            f"{place(worst)}: the point ({x[worst]:.10g}, {y[worst]:.10g}) is off the regular "
            "spacing of the others; correct it, or resample the map to an evenly spaced grid"
        )
    return Frame(origin, axes)
