"""What a source or the basement is made of."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.errors import InputError, suggestion
from stratcal.models.basin.declaration import Declaration
from stratcal.problem.parameters import Parameters, Quantity, Uncertain

FRACTION = Quantity("1", "supply", most=1)
ROUNDING = 0.011  # lets three thirds be typed as 0.33


@dataclass(frozen=True)
class Mix:
    shares: Uncertain  # (lithologies, ages)
    rest: Mask  # the lithology that makes up the whole

    def __call__(self, values: Floats) -> Floats:
        """Fractions shaped (members, ages, lithologies)."""
        shares = self.shares(values).transpose(0, 2, 1)
        shares = shares + self.rest * np.maximum(1 - shares.sum(axis=-1, keepdims=True), 0)
        return shares / shares.sum(axis=-1, keepdims=True)

    def checked(self, parameters: Parameters, key: str) -> Self:
        least, most = self.shares(parameters.supports).sum(axis=1)
        if self.rest.sum() > 1:
            raise InputError(f'{key}: only one lithology can be "rest"; give the others a fraction')
        if most.max() > 1 + ROUNDING:
            raise InputError(
                f"{key}: the fractions can add up to {most.max():g}; keep that within 1"
            )
        if least.min() < 1 - ROUNDING and not self.rest.any():
            raise InputError(
                f"{key}: the fractions can add up to only {least.min():g}; "
                'make them add up to 1, or set one lithology to "rest"'
            )
        return self


def declare_mix(declare: Declaration, given: dict[str, Any], owner: str, key: str) -> Mix:
    for name in given:
        if name not in declare.lithologies:
            raise InputError(
                f"{key}: no lithology '{name}'; {suggestion(name, declare.lithologies)}"
            )
    shares = [
        declare.series(
            0 if given.get(name) == "rest" else given.get(name, 0),
            f"{owner}_{name}_fraction",
            FRACTION,
            f"{key}.{name}",
        )
        for name in declare.lithologies
    ]
    rest = np.array([given.get(name) == "rest" for name in declare.lithologies])
    return Mix(Uncertain.stack(shares), rest).checked(declare.parameters, key)
