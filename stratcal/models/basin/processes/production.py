"""Carbonates and evaporites that grow in place."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from stratcal.arrays import Floats
from stratcal.backends.primitives import Record, barrier, rolled, team
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    ZERO,
    Moment,
    flushed,
    map_at,
    margin,
)
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.value_schema import MapOrNumber, PerAge
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

GROWTH = Quantity("m/My", "production")
TOLERANCE = Quantity("m/My", "production", least=1e-6)
EFFICIENCY = Quantity("1", "production")
GROWTH_NUMBER = 0.08  # the relative change of a growth rate in one step, through its own shoaling
# Depth changes little from step to step, and reading the curves is dear. The number is
# odd so that it does not sample one side of a surface that alternates.
STEPS_PER_SOUNDING = 5


class ProductionSettings(Section):
    growth: PerAge[Number]
    """In m/My."""
    depths: Annotated[list[float], Field(min_length=3)]
    """Water depths in m, from shallow to deep."""
    efficiency: list[Number]
    """Multiplies growth at each of those depths; the first and the last are 0."""
    clastic_tolerance: Number
    """The clastic inflow, in m/My, that halves growth."""
    zone: MapOrNumber = 1
    """Multiplies growth; a random field is cut off at 0."""

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if any(deeper <= depth for depth, deeper in pairwise(self.depths)):
            raise ValueError("list depths from shallow to deep, each once")
        if len(self.efficiency) != len(self.depths) or self.efficiency[0] or self.efficiency[-1]:
            raise ValueError("give an efficiency for each depth, with 0 at the first and the last")
        return self


class ProductionKeys(Section):
    production: ProductionSettings | None = None
    """For one that grows in place."""


@dataclass(frozen=True)
class Producer:
    growth: Uncertain  # by age
    depths: list[float]
    efficiency: Uncertain
    tolerance: Uncertain
    zone: UncertainMap


@dataclass(frozen=True)
class Production(Process):
    lithology_keys = ProductionKeys
    producers: list[Producer]  # the last of the lithologies

    @classmethod
    def declared(cls, declare: Declaration) -> Self | None:
        rocks = declare.settings.lithologies.items()
        producers = [_producer(declare, n, rock.production) for n, rock in rocks if rock.production]
        return cls(producers) if producers else None

    @property
    def knots(self) -> int:
        return max(len(one.depths) for one in self.producers)

    def shared(self, grid: Grid) -> Fields:
        depths = [np.pad(p.depths, (0, self.knots - len(p.depths)), "edge") for p in self.producers]
        return {"zone": [one.zone for one in self.producers], "knot_depth": depths}

    def member(self, values: Floats, grid: Grid) -> Fields:
        gradients = np.zeros((len(values), len(self.producers), self.knots + 1))
        for p, one in enumerate(self.producers):
            gradient = np.diff(one.efficiency(values)) / np.diff(one.depths)
            gradients[:, p, 1 : len(one.depths)] = gradient
        return {
            "growth": np.stack([one.growth(values) for one in self.producers], axis=-1),
            "tolerance": np.stack([one.tolerance(values) for one in self.producers], axis=-1),
            "knot_bend": np.diff(gradients),
            "steepest_gradient": abs(gradients).max(axis=2),
        }

    def work(self, sizes: Sizes) -> Fields:
        return dict.fromkeys(["clear_growth", "zone"], (len(self.producers), sizes.cells))

    @staticmethod
    def start(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for p in range(rolled(member.tolerance.size)):
            for i in range(lane, cells.rise.size, lanes):
                cells.zone[p, i] = max(map_at(shared, member, shared.zone[p], i), ZERO)
            barrier()
            richest = ZERO
            for i in range(cells.rise.size):
                richest = max(richest, cells.zone[p, i])
            for age in range(lane, rolled(cells.steps_per_my.size), lanes):
                needed = (
                    member.growth[age, p] * member.steepest_gradient[p] * richest / GROWTH_NUMBER
                )
                cells.steps_per_my[age] = max(cells.steps_per_my[age], needed)

    @staticmethod
    def grow(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        if now.step % STEPS_PER_SOUNDING == 0:
            sound_depths(shared, member, cells, now)
        lane, lanes = team()
        clastics = cells.inflow.shape[0] - member.tolerance.size
        for i in range(lane, cells.rise.size, lanes):
            turbidity = ZERO
            for k in range(clastics):
                turbidity += cells.inflow[k, i]
            for p in range(member.tolerance.size):
                clarity = member.tolerance[p] / (member.tolerance[p] + turbidity)
                cells.inflow[clastics + p, i] += cells.clear_growth[p, i] * clarity


def sound_depths(shared: Record, member: Record, cells: Record, now: Moment) -> None:
    """The growth in clear water. A sum of ramps vectorises, where a search would not.

    They rise from each knot toward the shore, so that they cancel little.
    """
    lane, lanes = team()
    for p in range(member.tolerance.size):
        for i in range(lane, cells.rise.size, lanes):
            depth = now.sea_level - cells.z[i + margin(cells)]
            efficiency = ZERO
            for knot in range(1, member.knot_bend.shape[1]):
                efficiency += member.knot_bend[p, knot] * max(
                    shared.knot_depth[p, knot] - depth, ZERO
                )
            growth = flushed(efficiency * member.growth[now.age, p] * cells.zone[p, i])
            cells.clear_growth[p, i] = growth if depth > shared.knot_depth[p, 0] else ZERO


def _producer(declare: Declaration, name: str, given: ProductionSettings) -> Producer:
    key, number = f"model.lithologies.{name}.production", declare.number
    growth = declare.series(given.growth, f"{name}_growth", GROWTH, f"{key}.growth")
    efficiency = [
        number(one, f"{name}_efficiency_{depth:g}m", EFFICIENCY, f"{key}.efficiency[{index}]")
        for index, (depth, one) in enumerate(zip(given.depths, given.efficiency, strict=True))
    ]
    tolerance = number(
        given.clastic_tolerance, f"{name}_clastic_tolerance", TOLERANCE, f"{key}.clastic_tolerance"
    )
    zone = declare.map(given.zone, f"{name}_zone", EFFICIENCY, f"{key}.zone")
    return Producer(growth, given.depths, Uncertain.stack(efficiency), tolerance, zone)
