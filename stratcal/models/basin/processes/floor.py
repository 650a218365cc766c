"""The basement: what it is made of, where it lies at the start, and how it sinks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends.primitives import Record, real, rolled, team
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    Moment,
    map_at,
)
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.mixes import Mix, declare_mix
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.value_schema import MapOrNumber, OrRest, PerAge
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

ELEVATION = Quantity("m", "accommodation", least=-np.inf)
SUBSIDENCE = Quantity("m/My", "accommodation", least=-np.inf)
FACTOR = Quantity("1", "accommodation", least=-np.inf)
BASEMENT_THICKNESS = real(1e7)  # m, so that it erodes like any bed and never runs out


class FloorKeys(Section):
    elevation: MapOrNumber
    """At the start, in m, on the datum of the sea level."""
    subsidence: PerAge[MapOrNumber]
    """In m/My."""
    subsidence_factor: PerAge[Number] = 1
    """Multiplies the subsidence."""
    uplift: PerAge[MapOrNumber] = 0
    """In m/My."""
    basement: dict[str, OrRest[Number]]
    """A fraction for each lithology; one can be `"rest"`."""


@dataclass(frozen=True)
class Floor(Process):
    keys = FloorKeys
    basement: Mix
    elevation: UncertainMap
    subsidence: list[UncertainMap]
    subsidence_factor: Uncertain
    uplift: list[UncertainMap]

    @classmethod
    def declared(cls, declare: Declaration) -> Self:
        given, factor = declare.settings, "subsidence_factor"
        return cls(
            declare_mix(declare, given.basement, "basement", "model.basement"),
            declare.map(given.elevation, "elevation", ELEVATION, "model.elevation"),
            declare.maps_by_age("subsidence", SUBSIDENCE),
            declare.series(given.subsidence_factor, factor, FACTOR, f"model.{factor}"),
            declare.maps_by_age("uplift", SUBSIDENCE),
        )

    def total_subsidence(self, values: Floats, ages: Floats) -> Floats:
        """Less the uplift, by member and cell. `ages` are their boundaries."""
        factors = self.subsidence_factor(values).T[..., None]
        rates = zip(-np.diff(ages), factors, self.subsidence, self.uplift, strict=True)
        return np.sum([my * (f * down(values) - up(values)) for my, f, down, up in rates], axis=0)

    def shared(self, grid: Grid) -> Fields:
        return {"elevation": self.elevation, "subsidence": self.subsidence, "uplift": self.uplift}

    def member(self, values: Floats, grid: Grid) -> Fields:
        factor = self.subsidence_factor(values)
        return {"basement": self.basement(values)[:, 0], "subsidence_factor": factor}

    def work(self, sizes: Sizes) -> Fields:
        return {"subsidence": (sizes.ages, sizes.cells)}

    @staticmethod
    def start(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.span_start[i] = map_at(shared, member, shared.elevation, i)
            for k in range(cells.bed.shape[0]):
                cells.bed[k, i] = member.basement[k] * BASEMENT_THICKNESS
            for age in range(rolled(cells.subsidence.shape[0])):
                down = map_at(shared, member, shared.subsidence[age], i)
                up = map_at(shared, member, shared.uplift[age], i)
                cells.subsidence[age, i] = member.subsidence_factor[age] * down - up

    @staticmethod
    def before_span(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            cells.sinking[i] += cells.subsidence[now.age, i]
