"""A basin's geometry and strata as labelled arrays."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.models.basin.model import Basin
from stratcal.problem.variables import variable


def records_dataset(basin: Basin, values: Floats, records: Arrays) -> xr.Dataset:
    edges = basin.timeline.intervals
    return xr.Dataset(
        {
            "parameter": variable("parameter", np.array(basin.parameters.names, str), "name", None),
            "parameters": variable("member parameter", values, "parameter values", None),
            "thickness": variable(
                "member interval lithology y x", records["thickness"], "preserved thickness", "m"
            ),
            "water_depth": variable(
                "member interval y x", records["water_depth"], "mean water depth", "m"
            ),
            "outflow": variable(
                "member lithology", records["outflow"], "volume lost by open edges", "km3"
            ),
            "elevation": variable("member y x", records["elevation"], "final elevation", "m"),
        },
        coords=_axes(basin) | _spans("interval", edges),
    )


def basin_group(basin: Basin, values: Floats, best: int) -> xr.Dataset:
    """The setting, as the mean of the calibrated members, and the strata of the best one."""
    inputs, grid, timeline = basin.inputs, basin.grid, basin.timeline
    thickness, _, elevation = basin.strata(values[best])
    subsidence = basin.total_subsidence(values)
    source = np.zeros(grid.cells, int)
    for number, one in enumerate(inputs.sources, 1):
        source[one.mouths[-1].cells[one.mouths[-1].shares(values[[best]])[0] > 0]] = number
    means = np.mean([inputs.elevation(values), subsidence], axis=1).reshape(2, *grid.shape)
    return xr.Dataset(
        {
            "initial_elevation": variable("y x", means[0], "mean initial elevation", "m"),
            "subsidence": variable("y x", means[1], "mean total subsidence", "m"),
            "source": variable(
                "y x", source.reshape(grid.shape), "number of a cell's source, or 0"
            ),
            "thickness": variable("layer lithology y x", thickness, "best member's thickness", "m"),
            "elevation": variable("y x", elevation, "best member's final elevation", "m"),
            "sea_level_age": variable("knot", basin.sea_level[0], "age", "Ma"),
            "sea_level": variable(
                "knot", basin.sea_levels(values).mean(axis=0), "mean sea level", "m"
            ),
        },
        coords=_axes(basin) | _spans("layer", timeline.layers),
        attrs={"best_member": best},
    )


def _axes(basin: Basin) -> dict[str, Any]:
    return {
        "x": variable("x", basin.grid.x, "distance east", "km"),
        "y": variable("y", basin.grid.y, "distance north", "km"),
        "lithology": variable("lithology", basin.inputs.lithologies, "lithology", None),
    }


def _spans(dimension: str, edges: Floats) -> dict[str, Any]:
    return {
        "from": variable(dimension, edges[:-1], "older age", "Ma"),
        "to": variable(dimension, edges[1:], "younger age", "Ma"),
    }
