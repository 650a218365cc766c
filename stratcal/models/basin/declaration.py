"""Where a basin's priors get their parameters' names, units and limits."""

from collections.abc import Callable
from typing import Any, TypeVar

from stratcal.errors import InputError
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.maps import UncertainMap, declare_map
from stratcal.problem.parameters import Parameters, Quantity, Uncertain
from stratcal.problem.schema import Section

T = TypeVar("T")


class Declaration:
    """Collects `parameters` as the processes read `settings`.

    Each method takes what the config gives, a name, a quantity, and the key for messages.
    """

    def __init__(self, settings: Any, grid: Grid) -> None:
        self.settings, self.grid, self.parameters = settings, grid, Parameters()
        rocks = settings.lithologies
        self.lithologies = sorted(rocks, key=lambda name: rocks[name].production is not None)

    def number(self, given: Any, name: str, quantity: Quantity, key: str) -> Uncertain:
        return self.parameters.declare(given, name, quantity, key)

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
        return Uncertain.stack(self.by_age(self.number, given, name, quantity, key))

    def numbers(
        self, table: Section, kinds: dict[str, Quantity], prefix: str, key: str
    ) -> Uncertain:
        return Uncertain.stack(
            [
                self.number(getattr(table, word), prefix + word, kind, f"{key}.{word}")
                for word, kind in kinds.items()
            ]
        )

    def maps_by_age(self, word: str, quantity: Quantity) -> list[UncertainMap]:
        """For a key of `[model]`."""
        return self.by_age(self.map, getattr(self.settings, word), word, quantity, f"model.{word}")

    def by_lithology(self, word: str, quantity: Quantity) -> Uncertain:
        """For a key of the lithologies' tables. One that is left out takes its least value."""
        declared = []
        for name in self.lithologies:
            given = getattr(self.settings.lithologies[name], word)
            given, key = quantity.least if given is None else given, f"model.lithologies.{name}"
            declared.append(self.number(given, f"{name}_{word}", quantity, f"{key}.{word}"))
        return Uncertain.stack(declared)
