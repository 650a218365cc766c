"""A calibration asks here for runs and fits. Many can ask at once, and so fill a large job."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.running.calls import Call, stored_calls
from stratcal.campaign.running.runs import Runner
from stratcal.parallel.lockstep import Ask, in_lockstep

T = TypeVar("T")
MOST_AT_ONCE = 64  # every rank is sent the arguments of all their calls


class Desk:
    def __init__(self, runner: Runner, ask: Ask) -> None:
        self.parameters, self._ask = runner.problem.model.parameters, ask
        self.device = runner.work.device

    def run(self, stage: str, germs: Floats) -> Floats:
        return self._ask((("runs", stage), self.parameters.values(germs)))

    def calls(self, stage: str, calls: list[Call]) -> list[Any]:
        return self._ask((("calls", stage), calls))

    def call(self, stage: str, function: Callable[..., T], *arguments: Any) -> T:
        return self.calls(stage, [Call.of(function, *arguments)])[0]


def at_one_desk(runner: Runner, clients: Sequence[Callable[[Desk], T]]) -> list[T]:
    def served(client: Callable[[Desk], T], ask: Ask) -> T:
        return client(Desk(runner, ask))

    waves = (clients[at : at + MOST_AT_ONCE] for at in range(0, len(clients), MOST_AT_ONCE))
    return [
        result
        for wave in waves
        for result in in_lockstep([partial(served, one) for one in wave], partial(_answer, runner))
    ]


def _answer(runner: Runner, kind: tuple[str, str], asked: list[Any]) -> Any:
    what, stage = kind
    if what == "calls":
        return stored_calls(runner.driver, stage, [call for calls in asked for call in calls])
    return runner.at_values(stage, np.concatenate(asked))
