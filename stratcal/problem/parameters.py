"""The uncertain numbers of a model, and the arrays that they fill."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.problem.priors import Prior

FIXED = -1


@dataclass(frozen=True)
class Quantity:
    """What kind of number a model takes in some place."""

    unit: str
    group: str
    least: float = 0.0
    most: float = math.inf

    def describe_limits(self) -> str:
        if self.most == math.inf:
            return f"at least {self.least:g}"
        return f"between {self.least:g} and {self.most:g}"


@dataclass(frozen=True)
class Parameter:
    name: str
    quantity: Quantity
    prior: Prior
    as_run: Callable[[Floats], Floats] | None = None  # for a model that takes only so many digits


@dataclass(frozen=True)
class Uncertain:
    """An array of which some entries are fixed, and the others are columns of a member's values."""

    fixed: Floats
    column: Ints

    def __call__(self, values: Floats) -> Floats:
        """The array for each member, along a new first axis."""
        filled = np.repeat(self.fixed[None], len(values), axis=0)
        free = self.column != FIXED
        filled[:, free] = values[:, self.column[free]]
        return filled

    @staticmethod
    def stack(parts: Sequence["Uncertain"]) -> "Uncertain":
        return Uncertain(np.stack([p.fixed for p in parts]), np.stack([p.column for p in parts]))

    @staticmethod
    def known(value: float | Floats) -> "Uncertain":
        return Uncertain(np.array(value, float), np.full(np.shape(value), FIXED))


@dataclass
class Parameters:
    """A model's parameters, in the order in which it declared them."""

    items: list[Parameter] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.items)

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.items]

    @property
    def bounded(self) -> Mask:
        return np.array([parameter.prior.bounded for parameter in self.items], bool)

    @property
    def supports(self) -> Floats:
        """Two members: the lower end of every prior, and the upper."""
        return np.array([parameter.prior.support for parameter in self.items]).reshape(-1, 2).T

    def values(self, germs: Floats) -> Floats:
        """From standard coordinates, along the last axis, to the model's units."""
        values = np.empty(germs.shape)
        for column, parameter in enumerate(self.items):
            values[..., column] = parameter.prior.values(germs[..., column])
        return self.as_run(values)

    def as_run(self, values: Floats) -> Floats:
        """Rounds them, in place, to what the model is really given."""
        for column, parameter in enumerate(self.items):
            if parameter.as_run:
                values[..., column] = parameter.as_run(values[..., column])
        return values

    def median(self) -> Floats:
        return self.values(np.zeros((1, len(self))))

    def declare(self, given: float | Prior, name: str, quantity: Quantity, key: str) -> Uncertain:
        """A number of the model, found at `key` in the config. A prior makes it a parameter."""
        if not isinstance(given, Prior):
            if not quantity.least <= given <= quantity.most:
                raise InputError(f"{key}: must be {quantity.describe_limits()}, not {given:g}")
            return Uncertain.known(given)
        low, high = given.support
        if (low < quantity.least and not given.log_normal) or high > quantity.most:
            raise InputError(
                f"{key}: must be {quantity.describe_limits()}, but its prior reaches from {low:g} "
                f"to {high:g}; narrow it, or use truncated_normal"
            )
        name, names = given.name or name, self.names
        if name not in names:
            self.items.append(Parameter(name, quantity, given))
            return Uncertain(np.array(0.0), np.array(len(names)))
        if self.items[names.index(name)].prior != given:
            raise InputError(
                f"{key}: another parameter is also called '{name}' but has another prior; "
                'make the priors equal to share one value, or add name = "..." to this one'
            )
        return Uncertain(np.array(0.0), np.array(names.index(name)))
