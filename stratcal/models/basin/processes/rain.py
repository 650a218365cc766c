"""Rain, which runs off the land and feeds the streams."""

from dataclasses import dataclass
from typing import Self

from stratcal.backends.primitives import Record, barrier, rolled, team
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    ONE,
    ZERO,
    Moment,
    map_at,
    margin,
)
from stratcal.models.basin.maps import UncertainMap
from stratcal.models.basin.process import Fields, Process, Sizes
from stratcal.models.basin.value_schema import MapOrNumber, PerAge
from stratcal.problem.parameters import Quantity
from stratcal.problem.schema import Section

RAIN = Quantity("mm/yr", "supply")
RUNOFF = 1e-3 * 1e6 / 3.15576e7  # m3/s from 1 mm/yr on 1 km2


class RainKeys(Section):
    rain: PerAge[MapOrNumber] = 0
    """What runs off the land, in mm/yr."""


@dataclass(frozen=True)
class Rain(Process):
    keys = RainKeys
    rain: list[UncertainMap]
    reference_discharge: float

    @classmethod
    def declared(cls, declare: Declaration) -> Self | None:
        given = declare.settings
        if not given.rain:
            return None
        return cls(declare.maps_by_age("rain", RAIN), given.transport.reference_discharge)

    def shared(self, grid: Grid) -> Fields:
        runoff = RUNOFF * grid.dx / self.reference_discharge
        return {"rain": self.rain, "runoff": runoff, "fewest_across": min(grid.shape)}

    def work(self, sizes: Sizes) -> Fields:
        return {"rain": (sizes.ages, sizes.cells)}  # in units of Qw

    @staticmethod
    def start(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for age in range(rolled(cells.rain.shape[0])):
            for i in range(lane, cells.rise.size, lanes):
                rain = map_at(shared, member, shared.rain[age], i)
                cells.rain[age, i] = max(rain, ZERO) * shared.runoff
        barrier()
        for age in range(lane, rolled(cells.rain.shape[0]), lanes):
            fallen = 0.0
            for i in range(cells.rise.size):
                fallen += cells.rain[age, i]
            cells.all_water[age] += fallen
            cells.mouth_water[age] += fallen / shared.fewest_across

    @staticmethod
    def feed(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        """It runs off land alone, and in full from a metre above the sea."""
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            emerged = min(max(cells.z[i + margin(cells)] - now.sea_level, ZERO), ONE)
            cells.water[i] += cells.rain[now.age, i] * emerged
