"""A basin's geometry and strata as labelled arrays. Maps are NaN outside its outline."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.model import Basin
from stratcal.models.basin.processes import Compaction, Floor, Production, Rain, SeaLevel, Sources
from stratcal.models.basin.processes.sources import Source
from stratcal.problem.variables import variable


def records_dataset(basin: Basin, values: Floats, records: Arrays) -> xr.Dataset:
    def recorded(name: str, dimensions: str, long_name: str) -> xr.Variable:
        return _maps(basin, f"member {dimensions}", records[name], long_name)

    return xr.Dataset(
        {
            "parameter": variable("parameter", np.array(basin.parameters.names, str), "name", None),
            "parameters": variable("member parameter", values, "parameter values", None),
            "thickness": recorded("thickness", "interval lithology", "preserved thickness"),
            "water_depth": recorded("water_depth", "interval", "mean water depth"),
            "outflow": variable(
                "member lithology", records["outflow"], "volume lost by open edges", "km3"
            ),
            "elevation": recorded("elevation", "", "final elevation"),
        },
        coords=_axes(basin) | _spans("interval", basin.timeline.intervals),
    )


def basin_group(basin: Basin, values: Floats, best: int) -> xr.Dataset:
    """The setting, as the mean of these members, and the strata of one."""
    strata, member = basin.strata(values[best]), values[[best]]
    source = np.zeros(basin.grid.cells, int)
    for number, one in enumerate(_sources(basin), 1):
        source[one.mouths[-1].cells[one.mouths[-1].shares(member)[0] > 0]] = number
    subsidence = basin.inputs[Floor].total_subsidence(values, basin.timeline.ages).mean(axis=0)
    cover = np.maximum(_cover(basin, member), 0)
    variables = _setting(basin, values) | {
        "subsidence": _maps(basin, "", subsidence, "mean total subsidence"),
        "source": variable(
            "y x", source.reshape(basin.grid.shape), "number of a cell's source, or 0"
        ),
        "thickness": _maps(basin, "layer lithology", strata.thickness, "one member's thickness"),
        "water_depth": _maps(
            basin, "layer", strata.water_depth, "that member's water depth; negative on land"
        ),
        "elevation": _maps(basin, "", strata.elevation, "that member's final elevation"),
        "later_burial": _maps(basin, "", cover, "that member's later cover"),
    }
    coords = _axes(basin) | _spans("layer", basin.timeline.layers)
    return xr.Dataset(variables, coords, {"best_member": best})


def inputs_group(basin: Basin, member: Floats) -> xr.Dataset:
    """All that is laid on the grid, for one row of values. It needs no run."""
    floor, values, sources = basin.inputs[Floor], member[None], _sources(basin)
    rain, production = basin.inputs.get(Rain), basin.inputs.get(Production)
    ages = basin.timeline.ages.size - 1

    def each(maps: list[UncertainMap]) -> Floats:
        return np.reshape([one(values)[0] for one in maps], (len(maps), basin.grid.cells))

    rates = {
        "subsidence": (each(floor.subsidence) * floor.subsidence_factor(values).T, "m/My"),
        "uplift": (each(floor.uplift), "m/My"),
        "rain": (each(rain.rain) if rain else np.zeros((ages, basin.grid.cells)), "mm/yr"),
    }
    zones = each([one.zone for one in production.producers] if production else [])
    supply = np.reshape([one.supply(values)[0] for one in sources], (-1, ages))
    variables = _setting(basin, values) | {
        **{name: _maps(basin, "age", maps, name, unit) for name, (maps, unit) in rates.items()},
        "later_burial": _maps(basin, "", _cover(basin, values), "later cover"),
        "zone": _maps(basin, "producer", zones, "production zone", "1"),
        "feed": _maps(
            basin, "river age", _feeds(sources, values, ages, basin.grid.cells), "share fed", "1"
        ),
        "supply": variable("river age", supply, "supply", "km3/My"),
    }
    return xr.Dataset(variables, _axes(basin) | _spans("age", basin.timeline.ages))


def _sources(basin: Basin) -> list[Source]:
    return found.sources if (found := basin.inputs.get(Sources)) else []


def _cover(basin: Basin, member: Floats) -> Floats:
    compaction = basin.inputs.get(Compaction)
    return compaction.later_burial(member)[0] if compaction else np.zeros(basin.grid.cells)


def _feeds(sources: list[Source], values: Floats, ages: int, cells: int) -> Floats:
    shares = np.zeros((len(sources), ages, cells), np.float32)
    for number, source in enumerate(sources):
        for age, mouth in enumerate(source.mouths):
            shares[number, age, mouth.cells] = mouth.shares(values)[0]
    return shares


def _setting(basin: Basin, values: Floats) -> dict[str, xr.Variable]:
    inside, sea = basin.grid.inside.reshape(basin.grid.shape), basin.inputs[SeaLevel]
    elevation = basin.inputs[Floor].elevation(values)
    return {
        "inside": variable("y x", inside, "whether a cell belongs to the basin"),
        "initial_elevation": _maps(basin, "", elevation.mean(axis=0), "mean initial elevation"),
        "sea_level_age": variable("knot", sea.knots[0], "age", "Ma"),
        "sea_level": variable("knot", sea.levels(values).mean(axis=0), "mean sea level", "m"),
    }


def _maps(
    basin: Basin, leading: str, values: Floats, long_name: str, unit: str = "m"
) -> xr.Variable:
    """After the leading dimensions, cells may lie along one axis or two."""
    shape = basin.grid.shape
    maps = values.reshape(*values.shape[: len(leading.split())], *shape)
    blanked = np.where(basin.grid.inside.reshape(shape), maps, np.nan)
    return variable(f"{leading} y x", blanked, long_name, unit)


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
