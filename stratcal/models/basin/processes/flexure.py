"""A thin elastic plate, bent in cosine modes, so that the load is mirrored beyond the grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends.primitives import Record, barrier, team
from stratcal.errors import InputError
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    ONE,
    ZERO,
    Moment,
)
from stratcal.models.basin.kernel.strata import thickness_at
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.processes.compaction import declare_rocks
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

FLEXURE = {
    "elastic_thickness_km": Quantity("km", "accommodation", most=300),
    "mantle_density": Quantity("kg/m3", "accommodation", least=2900, most=4000),
}
GRAVITY = 9.81  # m/s2
WATER_DENSITY = 1030.0  # kg/m3
YOUNGS_MODULUS, POISSONS_RATIO = 7e10, 0.25  # Pa
MOST_SIDE = 4000
TERM_SECONDS = 1e-10  # for one term of the plate's sums, or one bed of its load


class Plate(Section):
    elastic_thickness_km: Number
    """Of the plate; 0 for Airy's isostasy."""
    mantle_density: Number = 3300
    """In kg/m³."""


class FlexureKeys(Section):
    flexure: Plate | None = None
    """With it, the sediment's weight bends the plate."""


@dataclass(frozen=True)
class Flexure(Process):
    keys = FlexureKeys
    porosity: Uncertain
    grain_density: Uncertain
    plate: Uncertain

    @classmethod
    def declared(cls, declare: Declaration) -> Self | None:
        if not (given := declare.settings.flexure):
            return None
        if (side := max(declare.grid.shape)) > MOST_SIDE:
            raise InputError(
                f"model.flexure: {side:,} cells on a side need {16 * side**2 / 1e9:.1f} GB, more "
                f"than the limit of {MOST_SIDE:,} allows; use larger cells"
            )
        rocks, plate = declare_rocks(declare), declare.numbers(given, FLEXURE, "", "model.flexure")
        return cls(rocks["porosity"], rocks["grain_density"], plate)

    def shared(self, grid: Grid) -> Fields:
        from scipy.fft import dct
        from scipy.ndimage import distance_transform_edt

        north, east = (np.pi * np.arange(count) / (count * 1000 * grid.dx) for count in grid.shape)
        along_y, along_x = (dct(np.eye(count), axis=0, norm="ortho") for count in grid.shape)
        outside = ~grid.inside.reshape(grid.shape)
        nearest = distance_transform_edt(outside, return_distances=False, return_indices=True)
        return {
            "curvature": np.add.outer(north**2, east**2),  # of each mode
            "cosines_y": (along_y, along_y.T),  # by mode and cell, and then transposed
            "cosines_x": (along_x, along_x.T),
            "nearest_inside": np.ravel_multi_index(tuple(nearest), grid.shape).ravel(),
        }

    def member(self, values: Floats, grid: Grid) -> Fields:
        thickness_km, mantle = self.plate(values).T
        rigidity = YOUNGS_MODULUS * (1000 * thickness_km) ** 3 / (12 * (1 - POISSONS_RATIO**2))
        # Pores hold water, so only the grains weigh.
        grains = (1 - self.porosity(values)) * (self.grain_density(values) - WATER_DENSITY)
        return {
            "weight": grains / (mantle[:, None] - WATER_DENSITY),  # as Airy's deflection
            "plate_stiffness": rigidity / (GRAVITY * (mantle - WATER_DENSITY)),
        }

    def work(self, sizes: Sizes) -> Fields:
        return {
            "datum": (sizes.cells,),  # where the first surface would be, had nothing eroded it
            "laid": (sizes.lithologies, sizes.cells),
            "plate": (2, sizes.ny, sizes.nx),
        }

    def span_seconds(self, sizes: Sizes) -> float:
        return TERM_SECONDS * (2 * (sizes.nx + sizes.ny) + sizes.lithologies * sizes.layers / 2)

    @staticmethod
    def start(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.datum[i] = cells.span_start[i]

    @staticmethod
    def after_span(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.datum[i] -= cells.sinking[i] * now.dt
        weigh_pile(shared, member, cells, now.layer)
        bend_plate(shared, member, cells)
        width = cells.row.size
        for i in range(lane, shared.nearest_inside.size, lanes):
            if shared.nearest_inside[i] == i:
                cells.room_due[i] += cells.plate[0, i // width, i % width]


def weigh_pile(shared: Record, member: Record, cells: Record, layer: int) -> None:
    """Leaves the load in `plate[0]`."""
    lane, lanes = team()
    for k in range(cells.laid.shape[0]):
        for i in range(lane, cells.rise.size, lanes):
            cells.laid[k, i] = ZERO
    for bed in range(1, layer + 2):
        beds = cells.stack[bed]
        for k in range(cells.laid.shape[0]):
            for i in range(lane, cells.rise.size, lanes):
                cells.laid[k, i] += beds[k, i]
    barrier()
    for i in range(lane, shared.nearest_inside.size, lanes):
        near = shared.nearest_inside[i]  # or a mask would stand for a hole in the load
        gained = cells.span_start[near] - cells.datum[near]
        worn_basement, load = thickness_at(cells.laid, near) - gained, ZERO
        for k in range(cells.laid.shape[0]):
            load += member.weight[k] * (cells.laid[k, near] - member.basement[k] * worn_basement)
        cells.plate[0, i // cells.row.size, i % cells.row.size] = load


def bend_plate(shared: Record, member: Record, cells: Record) -> None:
    """Turns the load in `plate[0]` into the deflection under it."""
    lane, lanes = team()
    first, second = cells.plate[0], cells.plate[1]
    multiply(shared.cosines_y[0], first, second)
    multiply(second, shared.cosines_x[1], first)
    for j in range(first.shape[0]):
        for i in range(lane, first.shape[1], lanes):
            first[j, i] /= ONE + member.plate_stiffness * shared.curvature[j, i] ** 2
    multiply(shared.cosines_y[1], first, second)
    multiply(second, shared.cosines_x[0], first)


def multiply(left: Record, right: Record, product: Record) -> None:
    lane, lanes = team()
    barrier()
    for j in range(product.shape[0]):
        for i in range(lane, product.shape[1], lanes):
            product[j, i] = ZERO
        for k in range(right.shape[0]):
            factor = left[j, k]
            for i in range(lane, product.shape[1], lanes):
                product[j, i] += factor * right[k, i]
    barrier()
