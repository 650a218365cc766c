"""Maps given as points of a regular grid, in any order: tables, XYZ and IJXYZ."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.errors import InputError
from stratcal.formats.header import Header, find_header, name_key
from stratcal.formats.headerless import first_numbers, named, names_above
from stratcal.formats.maps.lattice import fitted_frame, line_numbers, turned_indices
from stratcal.formats.maps.raster import Map, direction_in
from stratcal.formats.positions import EAST_COLUMNS, NORTH_COLUMNS, POSITION_COLUMNS, positions
from stratcal.formats.source import Source
from stratcal.formats.table import Table
from stratcal.formats.text import COMMENT, MAX_LINES_ABOVE_DATA
from stratcal.formats.units import unit_in

_ROUNDING_IN_CELLS = 0.05
_MAX_NODES_PER_POINT = 10
_UNNAMED = {3: ("x", "y", "z"), 5: ("i", "j", "x", "y", "z")}
_LINE_COLUMNS = (("i", "j"), ("inline", "crossline"), ("inline", "xline"))
_STATED_UNIT = re.compile(r"#Export_(XY|Z)_Unit_*->(.*)", re.I)  # in OpenWorks' IJXYZ


def read_points(source: Source, column: str | None, coordinates: str | None) -> Map:
    lines = source.lines.where(lambda text: text.strip().upper() not in ("EOB", "EOD"))
    table = Table(source.path, lines, _header(source))
    x, y, unit = positions(table, coordinates)
    column = column or _only_value_column(table)
    found = _gridded(table, x, y, table.numbers(column, blanks=True))
    matches = (_STATED_UNIT.match(line.text.strip()) for line in lines[:MAX_LINES_ABOVE_DATA])
    stated = {match[1].upper(): unit_in(match[2]) for match in matches if match}
    name = table.name(column)
    found = replace(found, unit=unit_in(name) or stated.get("Z"), positive=direction_in(name))
    return found.with_coordinates(unit or stated.get("XY"))


def _header(source: Source) -> Header:
    path, lines = source.path, source.lines
    with suppress(InputError):
        header = find_header(path, lines, POSITION_COLUMNS)
        if all(set(header.names) & set(axis) for axis in (EAST_COLUMNS, NORTH_COLUMNS)):
            return header
    if first := first_numbers(lines, _UNNAMED):
        plain = [line for line in lines[: first.first_row] if not COMMENT.match(line.text)]
        plain = [line for line in plain if not line.text.startswith(("@", "!"))]
        # Columns under names that are not known here could be in any order.
        if not names_above(path, plain, first._replace(first_row=len(plain)), "a point"):
            return named(first, _UNNAMED[sum(map(bool, first.names))])
    raise InputError(
        f"{path.name}: not a map of a known kind; give a ZMAP+, Irap, ESRI ASCII or netCDF grid, "
        "bare rows of X Y Z or I J X Y Z, or a table with the columns x_m and y_m, x_km and y_km, "
        "or lon and lat"
    )


def _only_value_column(table: Table) -> str:
    taken = {*POSITION_COLUMNS, *_line_columns(table)}
    others = [name for name in table.columns if name_key(name) not in taken]
    others = table.without_remarks(others) or others
    if len(others) != 1:
        remedy = f'add column = "NAME" to name one of {", ".join(others[:20])}'
        raise InputError(
            f"{table.path.name}: {len(others)} columns of values; {remedy if others else 'add one'}"
        )
    return others[0]


def _line_columns(table: Table) -> tuple[str, ...]:
    return next((pair for pair in _LINE_COLUMNS if all(name in table for name in pair)), ())


def _gridded(table: Table, x: Floats, y: Floats, given: Floats) -> Map:
    numbered = [line_numbers(table.numbers(name)) for name in _line_columns(table)]
    if turned := numbered or turned_indices(x, y):
        columns, rows = turned
        frame = fitted_frame(columns, rows, x, y, table.place)
    else:
        (nodes_x, columns), (nodes_y, rows) = _axis(table, x), _axis(table, y)
    nx, ny = int(columns.max()) + 1, int(rows.max()) + 1
    _require_filled(table, nx * ny)
    repeated = np.ones(len(table), dtype=bool)
    repeated[np.unique(rows * nx + columns, return_index=True)[1]] = False
    if repeated.any():
        row = int(repeated.argmax())
        raise InputError(
            f"{table.place(row)}: the point ({x[row]:.10g}, {y[row]:.10g}) is there twice; "
            "keep one row for each point"
        )
    values = np.full((ny, nx), np.nan)
    values[rows, columns] = given
    if turned:
        return Map.in_frame(values, frame)
    dx, dy = (float(np.ptp(nodes)) / max(nodes.size - 1, 1) for nodes in (nodes_x, nodes_y))
    # A single row or column is taken to have square cells.
    return Map(nodes_x, nodes_y, values, (dx or dy, dy or dx))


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
            "correct it, or resample the map to an evenly spaced grid"
        )
    nodes[node] = distinct
    return nodes, node[which]


def _require_filled(table: Table, nodes: float) -> None:
    if nodes > _MAX_NODES_PER_POINT * len(table):
        raise InputError(
            f"{table.path.name}: {len(table)} points would leave most of a grid of {nodes:g} nodes "
            "empty; look for a stray coordinate, or resample scattered points to a regular grid"
        )
