"""A basin's settings as arrays. Here every prior gets its parameter's name, unit and limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from stratcal.errors import InputError, suggestion
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.maps import UncertainMap, declare_map
from stratcal.models.basin.schema import BasinSettings, Coefficients, Production
from stratcal.models.basin.sources import Mix, SourceInputs, source_cells
from stratcal.problem.parameters import Parameters, Quantity, Uncertain
from stratcal.problem.priors import Prior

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
}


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
    nq: float
    reference_discharge: float
    basement: Mix
    elevation: UncertainMap
    subsidence: list[UncertainMap]
    subsidence_factor: Uncertain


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
            nq=settings.transport.nq,
            reference_discharge=settings.transport.reference_discharge,
            basement=self.mix(settings.basement, "basement", "model.basement"),
            elevation=self.map(settings.elevation, "elevation", ELEVATION, "model.elevation"),
            subsidence=self.by_age(
                self.map, settings.subsidence, "subsidence", SUBSIDENCE, "model.subsidence"
            ),
            subsidence_factor=self.series(
                settings.subsidence_factor, "subsidence_factor", FACTOR, "model.subsidence_factor"
            ),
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
            source_cells(given, self.grid, key),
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
        shared = ("max_erosion", "flood_ratio", "flood_time_fraction", "k_failure")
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
