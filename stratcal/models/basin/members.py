"""From parameter values in the config's units to the kernel's member records."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats, Ints
from stratcal.models.basin.grid import EDGES, Grid
from stratcal.models.basin.inputs import Inputs
from stratcal.models.basin.loads import fill_compaction, fill_flexure

RUNOFF = 1e-3 * 1e6 / 3.15576e7  # m3/s from 1 mm/yr on 1 km2
OPPOSITE = (1, 0, 3, 2)


def fed_cells(inputs: Inputs) -> Ints:
    mouths = (mouth for source in inputs.sources for mouth in source.mouths)
    return np.unique([cell for mouth in mouths for cell in mouth.cells]).astype(int)


def subsidence_rates(values: Floats, inputs: Inputs) -> Floats:
    """Less the uplift, by member, age and cell."""
    down, up = (
        np.stack([each(values) for each in maps], 1) for maps in (inputs.subsidence, inputs.uplift)
    )
    return down * inputs.subsidence_factor(values)[..., None] - up


def fill_maps(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    cells = slice(grid.cells)
    members["elevation"][:, cells] = inputs.elevation(values) * grid.inside
    members["subsidence"][..., cells] = subsidence_rates(values, inputs) * grid.inside
    for age, rain in enumerate(inputs.rain):
        water = np.maximum(rain(values), 0) * grid.inside * RUNOFF * grid.dx**2
        members["rain"][:, age, cells] = water / (grid.dx * inputs.reference_discharge)
    for face, edge in enumerate(EDGES):
        members["inner_face"][:, face, cells] = grid.neighbours(edge)
        if edge in grid.settings.open_edges:
            has_slope = grid.neighbours(EDGES[OPPOSITE[face]])
            members["open_face"][:, face, cells] = grid.on_edge(edge) & has_slope


def fill_sources(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    members["source_cell"] = cells = fed_cells(inputs)
    for source in inputs.sources:
        shares = np.zeros(members["water"].shape)
        for age, mouth in enumerate(source.mouths):
            np.add.at(shares[:, age].T, np.searchsorted(cells, mouth.cells), mouth.shares(values).T)
        supply = source.supply(values)[..., None] * source.mix(values) * 1000 / grid.dx**2
        members["supply"] += supply[:, :, None, :] * shares[..., None]
        water = source.water(values) / (grid.dx * inputs.reference_discharge)
        members["water"] += water[..., None] * shares
    members["all_water"] = members["water"].sum(axis=2)
    if inputs.rain:
        members["all_water"] += members["rain"].sum(axis=2)


def fill_production(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    for index, producer in enumerate(inputs.producers):
        knots = len(producer.depths)
        members["growth"][..., index] = producer.growth(values)
        members["tolerance"][:, index] = producer.tolerance(values)
        members["zone"][:, index, : grid.cells] = np.maximum(producer.zone(values), 0) * grid.inside
        members["knot_depth"][:, index] = producer.depths[-1]
        members["knot_depth"][:, index, :knots] = producer.depths
        gradient = np.diff(producer.efficiency(values)) / np.diff(producer.depths)
        members["knot_gradient"][:, index, : knots - 1] = gradient


def fill_transport(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    given = {word: uncertain(values) for word, uncertain in inputs.transport.items()}
    per_drop = 1000 / grid.dx**2  # from km2/ky to 1/My
    ratio, time, nq = given["flood_ratio"], given["flood_time_fraction"], given["nq"]
    floods = (1 - time + time * ratio**nq) / (1 - time + time * ratio) ** nq
    for setting, word in enumerate(("land", "sea")):
        members["ks"][:, setting] = given[f"ks_{word}"] * per_drop
        members["kw"][:, setting] = given[f"kw_{word}"] * per_drop * floods[:, None]
    members["k_failure"] = given["k_failure"] * per_drop
    members["critical_drop"] = given["critical_slope"] * grid.dx
    members["nq"], members["ns"] = nq, given["ns"]
    members["slope_per_drop"] = 1 / (1000 * grid.dx)
    members["max_erosion"] = given["max_erosion"]
    members["basement"] = inputs.basement(values)[:, 0]


FILLS = (fill_maps, fill_sources, fill_production, fill_transport, fill_compaction, fill_flexure)
