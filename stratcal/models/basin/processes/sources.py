"""Rivers that bring sediment and water to some cells."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from stratcal.arrays import Floats, Ints
from stratcal.backends.primitives import Record, barrier, rolled, team
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.grid_schema import Edge
from stratcal.models.basin.kernel.common import Moment
from stratcal.models.basin.mixes import Mix, declare_mix
from stratcal.models.basin.mouths import Mouth, mouth_in_cells, mouth_on_edge
from stratcal.models.basin.process import Fields, Process
from stratcal.models.basin.value_schema import OrRest, PerAge
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number
from stratcal.problem.schema import Section

SUPPLY = Quantity("km3/My", "supply")
WATER = Quantity("m3/s", "supply")
STRETCH = {
    "centre_km": Quantity("km", "supply", least=-np.inf),
    "width_km": Quantity("km", "supply", least=1e-3),
}


Cells = Annotated[list[tuple[int, int]], Field(min_length=1)]


def _is_by_age(cells: Any) -> bool:
    is_nested = isinstance(cells, list) and cells and isinstance(cells[0], list) and cells[0]
    return bool(is_nested) and isinstance(cells[0][0], list | tuple)


class SourceSettings(Section):
    cells: (
        Annotated[
            Annotated[Cells, Tag("<one>")] | Annotated[list[Cells], Tag("<list>")],
            Discriminator(lambda value: "<list>" if _is_by_age(value) else "<one>"),
        ]
        | None
    ) = None
    """`[[ix, iy], ...]`, counted from `[0, 0]` in the south-west."""
    edge: PerAge[Edge] | None = None
    """In place of `cells`."""
    centre_km: PerAge[Number] | None = None
    """x or y along the edge. Without it and `width_km`, the source is the whole edge."""
    width_km: PerAge[Number] | None = None
    """Along the edge."""
    supply: PerAge[Number]
    """Of sediment, in km³/My."""
    mix: dict[str, OrRest[PerAge[Number]]]
    """A fraction for each lithology; one can be `"rest"`."""
    water: PerAge[Number] = 0
    """The discharge, in m³/s."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        stretch = ["edge", "centre_km", "width_km"]
        if self.given("cells", *stretch) not in (["cells"], ["edge"], stretch):
            raise ValueError("place a source by cells, by edge, or by edge, centre_km and width_km")
        return self


class SourceKeys(Section):
    sources: dict[str, SourceSettings] = {}
    """Where sediment and water enter, by name."""


@dataclass(frozen=True)
class Source:
    mouths: list[Mouth]  # by age
    supply: Uncertain
    mix: Mix
    water: Uncertain


@dataclass(frozen=True)
class Sources(Process):
    keys = SourceKeys
    sources: list[Source]
    reference_discharge: float

    @classmethod
    def declared(cls, declare: Declaration) -> Self | None:
        sources = [_source(declare, *named) for named in declare.settings.sources.items()]
        return cls(sources, declare.settings.transport.reference_discharge) if sources else None

    @property
    def cells(self) -> Ints:
        return np.unique(np.concatenate([m.cells for one in self.sources for m in one.mouths]))

    def shared(self, grid: Grid) -> Fields:
        return {"source_cell": self.cells}

    def member(self, values: Floats, grid: Grid) -> Fields:
        """By age and fed cell: the water in units of Qw, and each lithology in m/My."""
        cells, supply, water = self.cells, np.zeros(()), np.zeros(())
        for source in self.sources:
            shares = np.zeros((len(values), len(source.mouths), cells.size))
            for age, mouth in enumerate(source.mouths):
                fed = np.searchsorted(cells, mouth.cells)
                np.add.at(shares[:, age].T, fed, mouth.shares(values).T)
            rates = source.supply(values)[..., None] * source.mix(values) * 1000 / grid.dx**2
            supply = supply + rates[:, :, None, :] * shares[..., None]
            water = water + source.water(values)[..., None] * shares
        return {"supply": supply, "water": water / (grid.dx * self.reference_discharge)}

    @staticmethod
    def start(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        lane, lanes = team()
        for age in range(lane, rolled(cells.all_water.size), lanes):
            for source in range(rolled(shared.source_cell.size)):
                cells.all_water[age] += member.water[age, source]
                cells.mouth_water[age] = max(cells.mouth_water[age], member.water[age, source])
                for k in range(rolled(cells.inflow.shape[0])):
                    cells.all_supply[age] += member.supply[age, source, k]

    @staticmethod
    def feed(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        """Sources are listed first, so they alone need no barrier before them."""
        lane, lanes = team()
        for source in range(lane, shared.source_cell.size, lanes):
            i = shared.source_cell[source]
            cells.water[i] += member.water[now.age, source]
            for k in range(cells.inflow.shape[0]):
                cells.inflow[k, i] += member.supply[now.age, source, k]
        barrier()


def _source(declare: Declaration, name: str, given: SourceSettings) -> Source:
    key = f"model.sources.{name}"
    return Source(
        _mouths(declare, given, name, key),
        declare.series(given.supply, f"{name}_supply", SUPPLY, f"{key}.supply"),
        declare_mix(declare, given.mix, name, f"{key}.mix"),
        declare.series(given.water, f"{name}_water", WATER, f"{key}.water"),
    )


def _mouths(declare: Declaration, given: SourceSettings, name: str, key: str) -> list[Mouth]:
    def each_age(value: Any, word: str) -> list[Any]:
        return declare.by_age(lambda one, *_: one, value, name, SUPPLY, f"{key}.{word}")

    if given.cells:
        places = given.cells if isinstance(given.cells[0], list) else tuple(given.cells)
        return [
            mouth_in_cells(one, declare.grid, f"{key}.cells") for one in each_age(places, "cells")
        ]
    edges = each_age(given.edge, "edge")
    stretches: list[Any] = [None] * len(edges)
    if given.width_km is not None:
        declared = (
            declare.by_age(
                declare.number, getattr(given, word), f"{name}_{word}", kind, f"{key}.{word}"
            )
            for word, kind in STRETCH.items()
        )
        stretches = [Uncertain.stack(pair) for pair in zip(*declared, strict=True)]
    return [
        mouth_on_edge(edge, stretch, declare.grid, declare.parameters, key)
        for edge, stretch in zip(edges, stretches, strict=True)
    ]
