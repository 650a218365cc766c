"""A basin's settings as arrays. Here every prior gets its parameter's name, unit and limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from stratcal.errors import InputError, suggestion
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.maps import UncertainMap, declare_map
from stratcal.models.basin.schema import BasinSettings, Coefficients, Curve, Production, Source
from stratcal.models.basin.sources import Mix, Mouth, SourceInputs, mouth_in_cells, mouth_on_edge
from stratcal.problem.parameters import Parameters, Quantity, Uncertain
from stratcal.problem.priors import Prior
from stratcal.problem.schema import Section

T = TypeVar("T")
SUPPLY = Quantity("km3/My", "supply")
WATER = Quantity("m3/s", "supply")
FRACTION = Quantity("1", "supply", most=1)
GROWTH = Quantity("m/My", "production")
TOLERANCE = Quantity("m/My", "production", least=1e-6)
EFFICIENCY = Quantity("1", "production")
DIFFUSIVITY = Quantity("km2/ky", "transport")
ELEVATION = Quantity("m", "accommodation", least=-np.inf)
SUBSIDENCE = Quantity("m/My", "accommodation", least=-np.inf)
FACTOR = Quantity("1", "accommodation", least=-np.inf)
TRANSPORT = {
    "critical_slope": Quantity("m/km", "transport"),
    "max_erosion": Quantity("m/My", "transport"),
    "flood_ratio": Quantity("1", "transport", least=1),
    "flood_time_fraction": Quantity("1", "transport", most=1),
    "nq": Quantity("1", "transport", least=0.1, most=3),
    "ns": Quantity("1", "transport", least=0.5, most=3),
}
ROCKS = {
    "porosity": Quantity("1", "accommodation", most=0.95),
    "decay_m": Quantity("m", "accommodation", least=10),
    "grain_density": Quantity("kg/m3", "accommodation", least=1100, most=6000),
}
FLEXURE = {
    "elastic_thickness_km": Quantity("km", "accommodation", most=300),
    "mantle_density": Quantity("kg/m3", "accommodation", least=2900, most=4000),
}
STRETCH = {
    "centre_km": Quantity("km", "supply", least=-np.inf),
    "width_km": Quantity("km", "supply", least=1e-3),
}
RAIN = Quantity("mm/yr", "supply")
BURIAL = Quantity("m", "accommodation")
AMPLITUDE = Quantity("1", "accommodation")


@dataclass(frozen=True)
class ProducerInputs:
    growth: Uncertain  # by age
    depths: list[float]
    efficiency: Uncertain
    tolerance: Uncertain
    zone: UncertainMap


@dataclass(frozen=True)
class Inputs:
    lithologies: list[str]  # produced ones last
    sources: list[SourceInputs]
    producers: list[ProducerInputs]
    transport: dict[str, Uncertain]  # by lithology for the coefficients
    reference_discharge: float
    basement: Mix
    elevation: UncertainMap
    subsidence: list[UncertainMap]
    subsidence_factor: Uncertain
    uplift: list[UncertainMap]
    rain: list[UncertainMap]  # empty if there is none
    rocks: dict[str, Uncertain]  # by lithology
    compacts: bool
    later_burial: UncertainMap
    flexure: Uncertain | None
    sea_level: Uncertain  # its amplitude and shift


class Declaration:
    """Walks the settings once, collecting `parameters` on the way to `inputs`."""

    def __init__(self, settings: BasinSettings, grid: Grid) -> None:
        self.settings, self.grid, self.parameters = settings, grid, Parameters()
        rocks = settings.lithologies
        self.lithologies = sorted(rocks, key=lambda name: rocks[name].production is not None)
        self.inputs = Inputs(
            lithologies=self.lithologies,
            sources=[self.source(name) for name in settings.sources],
            producers=[self.producer(n, r.production) for n, r in rocks.items() if r.production],
            transport=self.transport(),
            reference_discharge=settings.transport.reference_discharge,
            basement=self.mix(settings.basement, "basement", "model.basement"),
            elevation=self.map(settings.elevation, "elevation", ELEVATION, "model.elevation"),
            subsidence=self.by_age(
                self.map, settings.subsidence, "subsidence", SUBSIDENCE, "model.subsidence"
            ),
            subsidence_factor=self.series(
                settings.subsidence_factor, "subsidence_factor", FACTOR, "model.subsidence_factor"
            ),
            uplift=self.by_age(self.map, settings.uplift, "uplift", SUBSIDENCE, "model.uplift"),
            rain=self.by_age(self.map, settings.rain, "rain", RAIN, "model.rain")
            if settings.rain
            else [],
            rocks={word: self.rock_property(word) for word in ROCKS},
            compacts=any(rock.porosity for rock in rocks.values()),
            later_burial=self.map(
                settings.later_burial, "later_burial", BURIAL, "model.later_burial"
            ),
            flexure=self.numbers(settings.flexure, FLEXURE, "", "model.flexure")
            if settings.flexure
            else None,
            sea_level=self.numbers(
                curve, {"amplitude": AMPLITUDE, "shift": ELEVATION}, "sea_level_", "model.sea_level"
            )
            if isinstance(curve := settings.sea_level, Curve)
            else Uncertain.known(np.array([1.0, 0.0])),
        )

    def map(self, given: Any, name: str, quantity: Quantity, key: str) -> UncertainMap:
        return declare_map(self.parameters, self.grid, given, name, quantity, key)

    def by_age(
        self, declare: Callable[..., T], given: Any, name: str, quantity: Quantity, key: str
    ) -> list[T]:
        ages = len(self.settings.ages) - 1
        if not isinstance(given, list):
            return [declare(given, name, quantity, key)] * ages
        if len(given) != ages:
            raise InputError(
                f"{key}: {len(given)} values for the {ages} ages between the dates of model.ages; "
                "give one for each, oldest first, or a single one without brackets"
            )
        return [
            declare(one, f"{name}_age{index + 1}", quantity, f"{key}[{index}]")
            for index, one in enumerate(given)
        ]

    def series(self, given: Any, name: str, quantity: Quantity, key: str) -> Uncertain:
        return Uncertain.stack(self.by_age(self.parameters.declare, given, name, quantity, key))

    def numbers(
        self, table: Section, kinds: dict[str, Quantity], prefix: str, key: str
    ) -> Uncertain:
        declare = self.parameters.declare
        return Uncertain.stack(
            [
                declare(getattr(table, word), prefix + word, kind, f"{key}.{word}")
                for word, kind in kinds.items()
            ]
        )

    def rock_property(self, word: str) -> Uncertain:
        declared = []
        for name in self.lithologies:
            given, key = (
                getattr(self.settings.lithologies[name], word),
                f"model.lithologies.{name}.{word}",
            )
            # A rock without pores has no decay length, and any will do.
            given = ROCKS[word].least if given is None else given
            declared.append(self.parameters.declare(given, f"{name}_{word}", ROCKS[word], key))
        return Uncertain.stack(declared)

    def mouths(self, given: Source, name: str, key: str) -> list[Mouth]:
        def each_age(value: Any, word: str) -> list[Any]:
            return self.by_age(lambda one, *_: one, value, name, SUPPLY, f"{key}.{word}")

        if given.cells:
            places = given.cells if isinstance(given.cells[0], list) else tuple(given.cells)
            return [
                mouth_in_cells(one, self.grid, f"{key}.cells") for one in each_age(places, "cells")
            ]
        edges = each_age(given.edge, "edge")
        stretches: list[Any] = [None] * len(edges)
        if given.width_km is not None:
            declared = (
                self.by_age(
                    self.parameters.declare,
                    getattr(given, word),
                    f"{name}_{word}",
                    kind,
                    f"{key}.{word}",
                )
                for word, kind in STRETCH.items()
            )
            stretches = [Uncertain.stack(pair) for pair in zip(*declared, strict=True)]
        return [
            mouth_on_edge(edge, stretch, self.grid, self.parameters, key)
            for edge, stretch in zip(edges, stretches, strict=True)
        ]

    def mix(self, given: dict[str, Any], owner: str, key: str) -> Mix:
        for name in given:
            if name not in self.lithologies:
                raise InputError(
                    f"{key}: no lithology '{name}'; {suggestion(name, self.lithologies)}"
                )
        shares = [
            self.series(
                0 if given.get(name) == "rest" else given.get(name, 0),
                f"{owner}_{name}_fraction",
                FRACTION,
                f"{key}.{name}",
            )
            for name in self.lithologies
        ]
        rest = np.array([given.get(name) == "rest" for name in self.lithologies])
        return Mix(Uncertain.stack(shares), rest).checked(self.parameters, key)

    def source(self, name: str) -> SourceInputs:
        given, key = self.settings.sources[name], f"model.sources.{name}"
        return SourceInputs(
            self.mouths(given, name, key),
            self.series(given.supply, f"{name}_supply", SUPPLY, f"{key}.supply"),
            self.mix(given.mix, name, f"{key}.mix"),
            self.series(given.water, f"{name}_water", WATER, f"{key}.water"),
        )

    def producer(self, name: str, given: Production) -> ProducerInputs:
        key, declare = f"model.lithologies.{name}.production", self.parameters.declare
        growth = self.series(given.growth, f"{name}_growth", GROWTH, f"{key}.growth")
        efficiency = [
            declare(one, f"{name}_efficiency_{depth:g}m", EFFICIENCY, f"{key}.efficiency[{index}]")
            for index, (depth, one) in enumerate(zip(given.depths, given.efficiency, strict=True))
        ]
        tolerance = declare(
            given.clastic_tolerance,
            f"{name}_clastic_tolerance",
            TOLERANCE,
            f"{key}.clastic_tolerance",
        )
        zone = self.map(given.zone, f"{name}_zone", EFFICIENCY, f"{key}.zone")
        return ProducerInputs(growth, given.depths, Uncertain.stack(efficiency), tolerance, zone)

    def transport(self) -> dict[str, Uncertain]:
        by_lithology = {
            word: Uncertain.stack([self.coefficient(word, name) for name in self.lithologies])
            for word in Coefficients.model_fields
        }
        shared = ("max_erosion", "flood_ratio", "flood_time_fraction", "k_failure", "nq", "ns")
        return by_lithology | {word: self.coefficient(word, None) for word in shared}

    def coefficient(self, word: str, lithology: str | None) -> Uncertain:
        given: float | Prior | None = getattr(self.settings.transport, word)
        name, key = word, f"model.transport.{word}"
        if lithology and (own := getattr(self.settings.lithologies[lithology], word)) is not None:
            given, name, key = own, f"{word}_{lithology}", f"model.lithologies.{lithology}.{word}"
        if given is None and (word != "critical_slope" or self.settings.transport.k_failure):
            raise InputError(
                f"model.lithologies.{lithology}: {word} is missing; give it here, "
                "or once for all lithologies under [model.transport]"
            )
        return self.parameters.declare(given or 0, name, TRANSPORT.get(word, DIFFUSIVITY), key)
