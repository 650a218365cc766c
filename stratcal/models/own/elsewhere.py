"""A model that runs on another machine. A campaign asks for its runs in tables."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends.devices import Device
from stratcal.errors import JobFault
from stratcal.models.own.model import OwnModel
from stratcal.models.own.schema import ElsewhereSettings
from stratcal.models.own.series import Series


class Elsewhere(OwnModel):
    def __init__(self, settings: ElsewhereSettings, series: Sequence[Series]) -> None:
        super().__init__(settings, series)
        if settings.digits:
            rounding = partial(_to_digits, settings.digits)
            self.parameters.items[:] = [replace(p, as_run=rounding) for p in self.parameters.items]

    def simulate(self, values: Floats, device: Device) -> Arrays:
        if len(values):
            raise JobFault("this model runs elsewhere; `stratcal run` writes the designs for it")
        return {"outputs": np.empty((0, self.width))}


def _to_digits(digits: int, values: Floats) -> Floats:
    rounded = [float(f"{value:.{digits}g}") for value in np.ravel(values).tolist()]
    return np.reshape(rounded, np.shape(values))
