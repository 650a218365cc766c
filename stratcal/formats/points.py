"""Maps given as a table of points on a regular grid, in any order."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.formats.header import find_header
from stratcal.formats.positions import POSITION_COLUMNS, positions
from stratcal.formats.raster import Map
from stratcal.formats.table import Table
from stratcal.formats.text import Line

_ROUNDING_IN_CELLS = 0.05
_MAX_NODES_PER_POINT = 10


def read_points(path: Path, lines: Sequence[Line], column: str | None) -> Map:
    table = Table(path, lines, find_header(path, lines, POSITION_COLUMNS))
    point_x, point_y, geographic = positions(table)
    given = table.numbers(column or _only_value_column(table), blanks=True)
    (x, columns), (y, rows) = _axis(table, point_x), _axis(table, point_y)
    _require_filled(table, x.size * y.size)

    repeated = np.ones(len(table), dtype=bool)
    repeated[np.unique(rows * x.size + columns, return_index=True)[1]] = False
    if repeated.any():
        row = int(repeated.argmax())
        raise InputError(
            f"{table.place(row)}: the point ({point_x[row]:g}, {point_y[row]:g}) is there twice; "
            "keep one row for each point"
        )
    values = np.full((y.size, x.size), np.nan)
    values[rows, columns] = given
    dx, dy = (float(np.ptp(nodes)) / max(nodes.size - 1, 1) for nodes in (x, y))
    # A single row or column is taken to have square cells.
    return Map(x, y, values, geographic, (dx or dy, dy or dx))


def _only_value_column(table: Table) -> str:
    others = [name for name in table.columns if name not in POSITION_COLUMNS]
    if len(others) != 1:
        remedy = f"name one of {', '.join(others[:20])}" if others else "add one"
        raise InputError(f"{table.path.name}: {len(others)} columns of values; {remedy}")
    return others[0]


def _axis(table: Table, coordinates: Floats) -> tuple[Floats, Ints]:
    """The evenly spaced nodes that the coordinates lie on, and the node of each."""
    distinct, which, counts = np.unique(coordinates, return_inverse=True, return_counts=True)
    if distinct.size == 1:
        return distinct, which
    gaps = np.diff(distinct)
    # Tiny gaps are one node rounded in two ways, and a stray point must not set the spacing.
    votes = np.minimum(counts[:-1], counts[1:]) * (gaps > 1e-3 * gaps.max())
    spacing = np.quantile(gaps, 0.5, weights=votes, method="inverted_cdf")
    steps = np.round(gaps / spacing)
    _require_filled(table, steps.sum() + 1)
    node = np.concatenate([[0], np.cumsum(steps)]).astype(int)
    nodes = np.linspace(distinct[0], distinct[-1], node[-1] + 1)
    offset = np.abs(distinct - nodes[node]) / spacing
    if offset.max() > _ROUNDING_IN_CELLS:
        row = int((offset / counts)[which].argmax())
        raise InputError(
            f"{table.place(row)}: {coordinates[row]:g} is off the regular spacing of {spacing:g}; "
            "correct it, or resample the map to an evenly spaced, unrotated grid"
        )
    nodes[node] = distinct
    return nodes, node[which]


def _require_filled(table: Table, nodes: float) -> None:
    if nodes > _MAX_NODES_PER_POINT * len(table):
        raise InputError(
            f"{table.path.name}: {len(table)} points would leave most of a grid of {nodes:g} nodes "
            "empty; look for a stray coordinate, or resample scattered points to a regular grid"
        )
