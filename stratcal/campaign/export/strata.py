"""The stratigraphic cube, as CF netCDF and for ParaView."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats
from stratcal.formats.safe_names import identifiers
from stratcal.formats.vtk_writer import write_vts
from stratcal.problem.variables import variable
from stratcal.report.basin.cube import Cube
from stratcal.report.basin.facies import OUTSIDE, Facies
from stratcal.report.view.results import Results
from stratcal.store.results import write_netcdf

MILLION_YEARS = "Myr"  # UDUNITS reads Ma as an area


def write_cf(path: Path, results: Results, cube: Cube, facies: Facies) -> None:
    edges, surfaces = cube.edges, cube.surfaces.astype(np.float32)
    maps = {
        "thickness": variable("layer y x", cube.thickness, "preserved thickness", "m"),
        "fraction": variable("lithology layer y x", cube.fractions.swapaxes(0, 1), "fraction"),
        "water_depth": variable(
            "layer y x", cube.water_depth, "palaeo-water depth; negative on land", "m"
        ),
        "facies": variable("layer y x", facies.codes(cube), "facies", None),
        "surface_elevation": variable("surface y x", surfaces, "final elevation of a surface", "m"),
        "elevation": variable("y x", cube.elevation, "final elevation of the top", "m"),
        "later_burial": variable("y x", cube.cover, "later cover over the top", "m"),
    }
    maps["facies"].attrs |= {
        "flag_values": np.arange(len(facies.names), dtype=np.int8),
        "flag_meanings": " ".join(identifiers(facies.names)),
        "comment": facies.describe(),
    }
    maps["facies"].encoding["_FillValue"] = OUTSIDE
    projection = _projection(results)
    for one in maps.values():
        one.encoding |= {"zlib": True, "complevel": 1}
        one.attrs |= {"grid_mapping": "crs"} if projection else {}
    coords = {
        "x": variable("x", 1000 * results.grid.x, "distance east", "m"),
        "y": variable("y", 1000 * results.grid.y, "distance north", "m"),
        "age": variable("layer", _middles(edges), "age before present", MILLION_YEARS),
        "surface_age": variable("surface", edges, "age before present", MILLION_YEARS),
        "lithology_name": variable("lithology", results.lithologies, "lithology", None),
    }
    coords["age"].attrs["bounds"] = "age_bounds"
    for axis in "xy":
        coords[axis].attrs |= {
            "standard_name": f"projection_{axis}_coordinate",
            "axis": axis.upper(),
        }
    bounds = xr.Variable(
        ("layer", "bound"), np.c_[edges[:-1], edges[1:]], None, {"coordinates": None}
    )
    for one in (bounds, *coords.values()):
        one.encoding["_FillValue"] = None
    attributes = {
        "title": results.tree.attrs["title"],
        "source": "stratcal: one run of a stratigraphic forward model",
        "comment": f"Elevations are at {edges[-1]:g} Ma, above the zero of the sea-level curve. "
        "Surfaces hang from the top, by thicknesses that any later burial has compacted.",
    }
    variables = maps | projection | {"age_bounds": bounds}
    write_netcdf(path, xr.DataTree(xr.Dataset(variables, coords, attributes)))


def write_paraview(path: Path, results: Results, cube: Cube, facies: Facies) -> None:
    grid, heights = results.grid, _at_corners(cube.surfaces)
    x, y = (np.append(along - grid.dx / 2, along[-1] + grid.dx / 2) for along in (grid.x, grid.y))
    points = np.stack(np.broadcast_arrays(1000 * x, 1000 * y[:, None], heights), axis=-1)
    cells = {
        "age_ma": _middles(cube.edges).astype(np.float32)[:, None, None],
        "thickness_m": cube.thickness,
        "water_depth_m": cube.water_depth,
        "facies": facies.codes(cube).astype(np.int16),  # VTK takes 8 bits for a letter
    }
    for number, name in enumerate(results.lithologies):
        cells[f"fraction_{name}"] = cube.fractions[:, number]
    write_vts(path, points, cells, ~results.inside)


def _middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def _at_corners(surfaces: Floats) -> Floats:
    """The mean of the basin's cells round each corner. VTK needs a height outside it too."""

    def around(maps: np.ndarray) -> Floats:
        padded = np.pad(maps.astype(float), ((0, 0), (1, 1), (1, 1)))
        rows = padded[:, :-1] + padded[:, 1:]
        return rows[..., :-1] + rows[..., 1:]

    counts, means = around(np.isfinite(surfaces[:1])), np.nanmean(surfaces, (1, 2), keepdims=True)
    return np.where(counts > 0, around(np.nan_to_num(surfaces)) / np.maximum(counts, 1), means)


def _projection(results: Results) -> dict[str, Any]:
    grid = results.grid
    if (centre := grid.settings.centre) is None:
        return {}
    attributes = {
        "grid_mapping_name": "azimuthal_equidistant",
        "longitude_of_projection_origin": centre.lon,
        "latitude_of_projection_origin": centre.lat,
        "false_easting": 1000 * grid.x.mean(),
        "false_northing": 1000 * grid.y.mean(),
        "semi_major_axis": 6378137.0,  # WGS 84
        "inverse_flattening": 298.257223563,
    }
    return {"crs": xr.Variable((), np.int32(0), attributes)}
