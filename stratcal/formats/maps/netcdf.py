"""Maps in netCDF files, with the axes, units and sign that their CF attributes state."""

from dataclasses import replace
from typing import Any

import numpy as np

from stratcal.errors import InputError, abridged
from stratcal.formats.header import name_key
from stratcal.formats.limits import require_few_nodes
from stratcal.formats.maps.lattice import fitted_frame
from stratcal.formats.maps.raster import Map, direction_in
from stratcal.formats.positions import EAST_COLUMNS, NORTH_COLUMNS
from stratcal.formats.source import Source
from stratcal.formats.units import unit_in

_STARTS = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_AXIS_NAMES = {
    "X": {*EAST_COLUMNS, "projection_x_coordinate", "degrees_east"},
    "Y": {*NORTH_COLUMNS, "projection_y_coordinate", "degrees_north"},
}


def read_netcdf(source: Source, column: str | None) -> Map | None:
    if not source.content.startswith(_STARTS):
        return None
    import xarray as xr

    # The netCDF library would read the missing end of a classic file as zeros.
    engine = "scipy" if source.content.startswith(_STARTS[:2]) else "netcdf4"
    try:
        with xr.open_dataset(
            source.path, engine=engine, decode_times=False, decode_timedelta=False
        ) as dataset:
            return _map(source, dataset.squeeze(drop=True), column)
    except (IndexError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{source.path.name}: not a readable netCDF map ({error}); export it again"
        ) from None


def _map(source: Source, dataset: Any, column: str | None) -> Map:
    file = source.path.name
    axes = [name for name in dataset if any(_is_axis(dataset[name], axis) for axis in "XY")]
    dataset = dataset.set_coords(axes)
    maps = [str(name) for name, one in dataset.items() if one.ndim == 2 and "bnds" not in name]
    chosen = [name for name in maps if column is None or name_key(name) == name_key(column)]
    if len(chosen) != 1:
        remedy = f'add column = "NAME", one of {abridged(maps)}' if maps else "save one slice"
        raise InputError(f"{file}: {len(chosen)} two-dimensional variables fit; {remedy}")
    variable = dataset[chosen[0]]
    require_few_nodes(source.path, variable.size)
    x, y = (_coordinate(file, variable, axis) for axis in "XY")
    if (unit := _coordinate_unit(x)) != _coordinate_unit(y):
        raise InputError(f"{file}: '{x.name}' and '{y.name}' differ in unit; give both one")
    if x.ndim == y.ndim == 1:
        variable = variable.sortby([x, y]).transpose(*y.dims, *x.dims)
        x, y = (variable[one.name].values.astype(float) for one in (x, y))
        spacing = float(np.diff(x).mean()), float(np.diff(y).mean())
        found = Map(x, y, variable.values.astype(float), spacing)
    else:
        rows, columns = np.indices(variable.shape).reshape(2, -1)
        x, y = (one.broadcast_like(variable).transpose(*variable.dims).values for one in (x, y))
        frame = fitted_frame(columns, rows, x.ravel(), y.ravel(), lambda _: file)
        found = Map.in_frame(variable.values.astype(float), frame)
    stated, sign = (str(variable.attrs.get(key, "")) for key in ("units", "positive"))
    found = replace(
        found,
        unit=unit_in(stated) or stated or unit_in(chosen[0]),
        positive=sign.lower() if sign.lower() in ("up", "down") else direction_in(chosen[0]),
    )
    return found.with_coordinates(unit)


def _is_axis(variable: Any, axis: str) -> bool:
    names = (variable.name, *map(variable.attrs.get, ("standard_name", "units", "axis")))
    return any(name_key(str(name)) in _AXIS_NAMES[axis] for name in names)


def _coordinate(file: str, variable: Any, axis: str) -> Any:
    found = [one for one in variable.coords.values() if _is_axis(one, axis)]
    if not found:
        raise InputError(
            f"{file}: '{variable.name}' has no coordinate along {axis.lower()}; "
            "name its coordinates x and y, or lon and lat"
        )
    return min(found, key=lambda one: one.ndim)


def _coordinate_unit(coordinate: Any) -> str | None:
    name = name_key(str(coordinate.name))
    by_name = "degrees" if name.startswith(("lon", "lat")) else unit_in(name)
    return unit_in(str(coordinate.attrs.get("units", ""))) or by_name
