"""What methods may assume of a model, and the problem that is posed on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.backends.devices import Device
from stratcal.problem.observations import Observations
from stratcal.problem.outputs import Output
from stratcal.problem.parameters import Parameters


class SomeFailed(Exception):
    """From a model that knows which members failed, so that the others need not be run again."""

    def __init__(self, records: Arrays, reasons: dict[int, str]) -> None:
        super().__init__(records, reasons)
        self.records, self.reasons = records, reasons  # the records have a row for every member


class Model(Protocol):
    """Named parameters in, a record of each run out. A member does not depend on its batch."""

    parameters: Parameters

    @property
    def identity(self) -> Any:
        """All that a record depends on, apart from the member's values."""

    def simulate(self, values: Floats, device: Device) -> Arrays:
        """Given no members, it still compiles whatever the CPU needs."""


@dataclass(frozen=True)
class Problem:
    model: Model
    outputs: list[Output]
    observe: Callable[[Arrays], Floats]  # from records to (members, outputs)
    observations: Observations
    predicted: Ints  # the outputs that get bands
    tabled: Ints  # the outputs that `simulate` prints
    remarks: list[str]  # what users should know of how their data were taken
    coarse: Model | None = None  # a cheaper model, whose records `observe` reads alike
    # For measured wells: outputs of the whole column, with the weight of each datum in them.
    totals: dict[int, dict[int, float]] = field(default_factory=dict)

    @property
    def wanted(self) -> Ints:
        """The outputs that are observed or predicted."""
        return np.union1d(self.observations.likelihood.output, self.predicted)

    def kinds(self, outputs: Ints) -> Ints:
        """A label that outputs share if they are one quantity, all on maps or all at sites."""
        names = [f"{bool(self.outputs[i].site)} {self.outputs[i].quantity}" for i in outputs]
        return np.unique(names, return_inverse=True)[1]
