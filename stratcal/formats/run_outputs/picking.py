"""The values that a selection asks for, out of a file's arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.run_outputs.interpolation import interpolated
from stratcal.formats.run_outputs.names import Name, matching, parsed
from stratcal.formats.run_outputs.selection import Array, OutputFile, Selection
from stratcal.formats.run_outputs.series import Series


def picked(file: OutputFile, file_name: str, selection: Selection) -> Floats:
    axis = file.numbers(name_in(file_name, selection.axis)) if selection.axis else None
    at = np.array(selection.at, dtype=float)
    rows = []
    for name in selection.value_names:
        where = f"{file_name}, '{name}'"
        array = file.numbers(name_in(file_name, name))
        if not array.values.size:
            raise InputError(f"{where}: holds no values; the run may have stopped early")
        # Positions are carried in place of values, so that a fault can be traced to its place.
        layers = [_positions(array)]
        if axis is not None and at.size:
            layers.append(_spread(where, array, axis, f"'{selection.axis}'"))
        parts = [(where, layers)]
        if selection.sites and selection.site_axis:
            labels = file.labels(name_in(file_name, selection.site_axis))
            dimension = _dimension(where, array, labels, f"'{selection.site_axis}'")
            found = _rows_of_sites(f"{file_name}, '{selection.site_axis}'", labels, selection)
            parts = [
                (f"{where} of site '{site}'", [one.take(own, dimension) for one in layers])
                for site, own in zip(selection.sites, found, strict=True)
            ]
        for part, (positions, *along) in parts:
            values = Series(array, positions.ravel())
            if axis is None or not along:
                rows.append(_counted(part, values, at.size))
            elif positions.size != max(positions.shape, default=1):
                raise InputError(
                    f"{part}: the shape {positions.shape} is more than one series along "
                    f"'{selection.axis}'; pick one with an index, as in 'name[:, 0]'"
                )
            else:
                rows.append(interpolated(part, values, Series(axis, along[0].ravel()), at))
    return np.array(rows)


def name_in(file_name: str, text: str) -> Name:
    try:
        return parsed(text)
    except ValueError as error:
        raise InputError(f"{file_name}: {error}") from None


def _positions(array: Array) -> NDArray[Any]:
    return np.arange(array.values.size).reshape(array.values.shape)


def _spread(where: str, array: Array, axis: Array, axis_name: str) -> NDArray[Any]:
    """The position in `axis` of each value's coordinate."""
    shape = array.values.shape
    if axis.values.shape == shape and axis.dimensions == array.dimensions:
        return _positions(axis)
    along = [1] * len(shape)
    along[_dimension(where, array, axis, axis_name)] = -1
    return np.broadcast_to(_positions(axis).reshape(along), shape)


def _dimension(where: str, array: Array, axis: Array, axis_name: str) -> int:
    """The dimension that an axis runs along: by name where the file has names, else by length."""
    shape, length = array.values.shape, axis.values.size
    name = axis.dimensions[0] if axis.values.ndim == 1 else ""
    fitting = [
        dimension
        for dimension, own_name in enumerate(array.dimensions)
        if shape[dimension] == length and (own_name == name or not (own_name and name))
    ]
    if not fitting or length != max(axis.values.shape, default=1):
        raise InputError(
            f"{where}: {axis_name} {_shown(axis)} runs along no dimension of {_shown(array)}; "
            "index both alike, or the run may have stopped early"
        )
    if len(fitting) > 1 and length > 1:
        raise InputError(
            f"{where}: {axis_name} could run along more than one dimension of {_shown(array)}; "
            "pick the others with an index, as in 'name[:, 0]' or 'name[:, {site}]'"
        )
    return fitting[0]


def _shown(array: Array) -> str:
    pairs = zip(array.dimensions, array.values.shape, strict=True)
    return "(" + ", ".join(f"{name}: {size}" if name else str(size) for name, size in pairs) + ")"


def _rows_of_sites(where: str, labels: Array, selection: Selection) -> list[list[int]]:
    by_cell: dict[Any, list[int]] = {}
    for row, cell in enumerate(labels.values.ravel().tolist()):
        by_cell.setdefault(cell, []).append(row)
    rows: dict[str, list[int]] = {}
    for cell, own in by_cell.items():
        rows.setdefault(_label(cell), []).extend(own)
    return [sorted(rows[matching(where, "site", _label(site), rows)]) for site in selection.sites]


def _label(cell: object) -> str:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return " ".join(str(cell).strip(' \t\0"').split())


def _counted(where: str, values: Series, points: int) -> Floats:
    found = values.positions.size
    if found != max(points, 1):
        remedy = (
            "name their axis, or pick them with an index; or the run may have stopped early"
            if points
            else "pick one with an index, such as [-1] for the last, or give an axis and points"
        )
        raise InputError(
            f"{where}: expected {max(points, 1)} of its values, found {found}; {remedy}"
        )
    return values.finite()
