"""The kernel's inputs for compaction and flexure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.ndimage import distance_transform_edt

from stratcal.arrays import Floats
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.inputs import Inputs

GRAVITY = 9.81  # m/s2
WATER_DENSITY = 1030.0  # kg/m3
YOUNGS_MODULUS, POISSONS_RATIO = 7e10, 0.25  # Pa


def fill_compaction(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    if inputs.compacts:
        members["porosity"] = inputs.rocks["porosity"](values)
        members["halvings_per_m"] = np.log2(np.e) / inputs.rocks["decay_m"](values)
        members["later_burial"][:, : grid.cells] = np.maximum(inputs.later_burial(values), 0)


def fill_flexure(members: NDArray[Any], values: Floats, inputs: Inputs, grid: Grid) -> None:
    if not inputs.flexure:
        return
    thickness_km, mantle = inputs.flexure(values).T[..., None]
    porosity, density = inputs.rocks["porosity"](values), inputs.rocks["grain_density"](values)
    # As a deflection of a plate without strength. Pores hold water, so only the grains weigh.
    members["weight"] = (1 - porosity) * (density - WATER_DENSITY) / (mantle - WATER_DENSITY)
    rigidity = YOUNGS_MODULUS * (1000 * thickness_km) ** 3 / (12 * (1 - POISSONS_RATIO**2))
    stiffness = rigidity / (GRAVITY * (mantle - WATER_DENSITY))
    north, east = (np.pi * np.arange(count) / (count * 1000 * grid.dx) for count in grid.shape)
    members["compliance"] = 1 / (1 + stiffness[..., None] * np.add.outer(north**2, east**2) ** 2)
    for name, count in zip(("cosines_y", "cosines_x"), grid.shape, strict=True):
        modes = dct(np.eye(count), axis=0, norm="ortho")
        members[name] = modes, modes.T
    outside = ~grid.inside.reshape(grid.shape)
    nearest = distance_transform_edt(outside, return_distances=False, return_indices=True)
    members["nearest_inside"] = np.ravel_multi_index(tuple(nearest), grid.shape).ravel()
