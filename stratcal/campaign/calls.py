"""One costly call, such as a fit, stored like a run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods import NUMERICS_VERSION
from stratcal.parallel.driver import Driver
from stratcal.store.fingerprint import fingerprint


@dataclass(frozen=True)
class Call:
    function: Callable[..., Arrays]
    arguments: tuple[Any, ...]
    fingerprint: str

    def __call__(self, _: Floats) -> Arrays:
        return {
            name: np.asarray(array)[None] for name, array in self.function(*self.arguments).items()
        }

    def stored(self, driver: Driver, stage: str) -> Arrays:
        return {name: array[0] for name, array in driver.map(stage, self, np.zeros((1, 1))).items()}


def stored_call(
    driver: Driver, stage: str, function: Callable[..., Arrays], *arguments: Any
) -> Arrays:
    name = fingerprint(NUMERICS_VERSION, function.__name__, arguments)
    return Call(function, arguments, name).stored(driver, stage)
