"""What functions, programs and runs made elsewhere have in common."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends.devices import Device
from stratcal.errors import InputError, JobFault
from stratcal.models.own.schema import OwnPrior, OwnSettings
from stratcal.models.own.series import Series, width
from stratcal.problem.model import SomeFailed
from stratcal.problem.parameters import Parameter, Parameters, Quantity
from stratcal.problem.priors import KINDS, Prior


def fixed_numbers(settings: OwnSettings) -> dict[str, float]:
    return {name: v for name, v in settings.parameters.items() if not isinstance(v, OwnPrior)}


class OwnModel:
    devices: tuple[Device, ...] = ("cpu",)  # on which its arrays may lie

    def __init__(self, settings: OwnSettings, series: Sequence[Series]) -> None:
        self.series, self.width = list(series), width(series)
        self.fixed, self.version = fixed_numbers(settings), settings.version
        self.parameters = Parameters()
        for name, given in settings.parameters.items():
            if isinstance(given, OwnPrior):
                if given.name:
                    raise InputError(f"model.parameters.{name}: its key is its name; remove name")
                prior = Prior(**{kind: getattr(given, kind) for kind in KINDS})
                quantity = Quantity(given.unit, given.group, -math.inf)
                self.parameters.items.append(Parameter(name, quantity, prior))
        self.names = self.parameters.names

    @property
    def identity(self) -> Any:
        layout = [one.identity for one in self.series]
        return type(self).__name__, self.names, sorted(self.fixed.items()), self.version, layout

    def simulate(self, values: Floats, device: Device) -> Arrays:
        raise NotImplementedError

    def one_by_one(self, run: Callable[[list[float]], Floats], values: Floats) -> Arrays:
        """`run` raises InputError with the reason for which a member fails."""
        outputs, reasons = np.full((len(values), self.width), np.nan), {}
        for row, member in enumerate(values.tolist()):
            try:
                outputs[row] = run(member)
            except JobFault:
                raise
            except InputError as error:
                reasons[row] = str(error)
        if reasons:
            raise SomeFailed({"outputs": outputs}, reasons)
        return {"outputs": outputs}
