"""From parameter values in the config's units to the kernel's member records."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats, Ints
from stratcal.models.basin.grid import EDGES, Grid
from stratcal.models.basin.inputs import Inputs


def fed_cells(inputs: Inputs) -> Ints:
    return np.unique([cell for source in inputs.sources for cell in source.cells]).astype(int)


def fill_maps(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    cells = slice(grid.cells)
    members["elevation"][:, cells] = inputs.elevation(values)
    factors = inputs.subsidence_factor(values)
    for age, subsidence in enumerate(inputs.subsidence):
        members["subsidence"][:, age, cells] = subsidence(values) * factors[:, age, None]
    for face, edge in enumerate(EDGES):
        members["inner_face"][:, face, cells] = ~grid.on_edge(edge)
        if edge in grid.settings.open_edges:
            members["open_face"][:, face, cells] = grid.on_edge(edge)


def fill_sources(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    members["source_cell"] = cells = fed_cells(inputs)
    for source in inputs.sources:
        share = np.isin(cells, source.cells) / source.cells.size
        supply = source.supply(values)[..., None] * source.mix(values) * 1000 / grid.dx**2
        members["supply"] += supply[:, :, None, :] * share[:, None]
        water = source.water(values) / (grid.dx * inputs.reference_discharge)
        members["water"] += water[..., None] * share


def fill_production(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    for index, producer in enumerate(inputs.producers):
        knots = len(producer.depths)
        members["growth"][..., index] = producer.growth(values)
        members["tolerance"][:, index] = producer.tolerance(values)
        members["zone"][:, index, : grid.cells] = np.maximum(producer.zone(values), 0)
        members["knot_depth"][:, index] = producer.depths[-1]
        members["knot_depth"][:, index, :knots] = producer.depths
        gradient = np.diff(producer.efficiency(values)) / np.diff(producer.depths)
        members["knot_gradient"][:, index, : knots - 1] = gradient


def fill_transport(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    given = {word: uncertain(values) for word, uncertain in inputs.transport.items()}
    per_drop = 1000 / grid.dx**2  # from km2/ky to 1/My
    ratio, time, nq = given["flood_ratio"], given["flood_time_fraction"], inputs.nq
    floods = (1 - time + time * ratio**nq) / (1 - time + time * ratio) ** nq
    for setting, word in enumerate(("land", "sea")):
        members["ks"][:, setting] = given[f"ks_{word}"] * per_drop
        members["kw"][:, setting] = given[f"kw_{word}"] * per_drop * floods[:, None]
    members["k_failure"] = given["k_failure"] * per_drop
    members["critical_drop"] = given["critical_slope"] * grid.dx
    members["nq"] = nq
    members["max_erosion"] = given["max_erosion"]
    members["basement"] = inputs.basement(values)[:, 0]


FILLS = (fill_maps, fill_sources, fill_production, fill_transport)
