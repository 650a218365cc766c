"""Athy's law, by lithology. The stack holds thicknesses as they were laid down."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from stratcal.arrays import Floats
from stratcal.backends.primitives import Record, real, team
from stratcal.errors import InputError
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    NO,
    ONE,
    TINY,
    YES,
    ZERO,
    Moment,
    map_at,
)
from stratcal.models.basin.kernel.powers import exp2
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.value_schema import MapOrNumber
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

ROCKS = {
    "porosity": Quantity("1", "accommodation", most=0.95),
    "decay_m": Quantity("m", "accommodation", least=10),
    "grain_density": Quantity("kg/m3", "accommodation", least=1100, most=6000),
}
BURIAL = Quantity("m", "accommodation")
LAYER_SECONDS = 1e-9  # for one lithology in one cell


class RockKeys(Section):
    porosity: Number = 0
    """When it is laid down, such as 0.49 for sand or 0.63 for shale. At 0 it does not compact."""
    decay_m: Number | None = None
    """The burial that leaves 1/e of that porosity, such as 3700 for sand or 1960 for shale."""
    grain_density: Number = 2650
    """In kg/m³, for flexure."""

    @model_validator(mode="after")
    def _has_a_whole_law(self) -> Self:
        if bool(self.porosity) != (self.decay_m is not None):
            raise ValueError("compaction needs both porosity and decay_m, such as 0.49 and 3700")
        return self


class CompactionKeys(Section):
    later_burial: MapOrNumber = 0
    """The rock that now lies over the model's, in m."""


def declare_rocks(declare: Declaration) -> dict[str, Uncertain]:
    """Pores and grains by lithology, which flexure weighs too."""
    return {word: declare.by_lithology(word, quantity) for word, quantity in ROCKS.items()}


@dataclass(frozen=True)
class Compaction(Process):
    keys, lithology_keys = CompactionKeys, RockKeys
    porosity: Uncertain
    decay_m: Uncertain
    later_burial: UncertainMap

    @classmethod
    def declared(cls, declare: Declaration) -> Self | None:
        cover, key = declare.settings.later_burial, "model.later_burial"
        if not any(rock.porosity for rock in declare.settings.lithologies.values()):
            if cover:
                raise InputError(f"{key}: it acts by compaction; give the lithologies a porosity")
            return None
        rocks = declare_rocks(declare)
        burial = declare.map(cover, "later_burial", BURIAL, key)
        return cls(rocks["porosity"], rocks["decay_m"], burial)

    def shared(self, grid: Grid) -> Fields:
        return {"later_burial": self.later_burial}

    def member(self, values: Floats, grid: Grid) -> Fields:
        halvings = np.log2(np.e) / self.decay_m(values)
        return {"porosity": self.porosity(values), "halvings_per_m": halvings}

    def work(self, sizes: Sizes) -> Fields:
        deepest = sizes.layers + 1, sizes.cells  # that each bed has ever lain
        return {"depth": (sizes.cells,), "shrinkage": (sizes.cells,), "deepest": deepest}

    def span_seconds(self, sizes: Sizes) -> float:
        return LAYER_SECONDS * sizes.lithologies * sizes.layers / 2

    @staticmethod
    def after_span(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.depth[i] = ZERO
        compact(member, cells, now.layer, NO)

    @staticmethod
    def finish(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.depth[i] = max(map_at(shared, member, shared.later_burial, i), ZERO)
        compact(member, cells, now.layer, YES)


def compact(member: Record, cells: Record, layer: int, for_good: bool) -> None:
    """Goes down the pile from `depth`. A bed that erosion unloads does not swell again.

    `for_good`, the stack takes the new thicknesses.
    """
    lane, lanes = team()
    for i in range(lane, cells.rise.size, lanes):
        cells.shrinkage[i] = ONE
    for bed in range(layer + 1, 0, -1):
        beds, deepest = cells.stack[bed], cells.deepest[bed]
        for i in range(lane, cells.rise.size, lanes):
            laid = TINY
            for k in range(beds.shape[0]):
                laid += beds[k, i]
            # The bed above has shrunk nearly as much as this one will.
            middle = max(deepest[i], cells.depth[i] + real(0.5) * laid * cells.shrinkage[i])
            thickness = ZERO
            for k in range(beds.shape[0]):
                pores = member.porosity[k] * exp2(-middle * member.halvings_per_m[k])
                left = beds[k, i] * (ONE - member.porosity[k]) / (ONE - pores)
                beds[k, i] = left if for_good else beds[k, i]
                thickness += left
            deepest[i] = middle
            cells.depth[i] += thickness
            cells.room_due[i] += laid - thickness
            cells.shrinkage[i] = thickness / laid if thickness > TINY else cells.shrinkage[i]
