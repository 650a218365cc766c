"""A calibration asks here for runs and fits. Many can ask at once, and so fill a large job."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.calls import Call, stored_calls
from stratcal.campaign.runs import Runner
from stratcal.parallel.lockstep import Ask, in_lockstep

T = TypeVar("T")
MOST_AT_ONCE = 64  # every rank is sent the arguments of all their calls


class Desk:
    def __init__(self, runner: Runner, ask: Ask) -> None:
        self.parameters, self._ask = runner.problem.model.parameters, ask

    def run(self, stage: str, germs: Floats) -> Floats:
        return self._ask((stage, self.parameters.values(germs)))

    def calls(self, stage: str, calls: list[Call]) -> list[Any]:
        return self._ask((stage, calls))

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


def _answer(runner: Runner, questions: list[tuple[str, Any]]) -> list[Any]:
    by_stage: dict[tuple[str, bool], dict[int, Any]] = defaultdict(dict)
    for client, (stage, wanted) in enumerate(questions):
        by_stage[stage, isinstance(wanted, list)][client] = wanted
    answers: dict[int, Any] = {}
    for (stage, are_calls), asked in by_stage.items():
        found: Any
        if are_calls:
            found = stored_calls(
                runner.driver, stage, [c for calls in asked.values() for c in calls]
            )
        else:
            found = runner.at_values(stage, np.concatenate(list(asked.values())))
        for client, wanted in asked.items():
            answers[client], found = found[: len(wanted)], found[len(wanted) :]
    return [answers[client] for client in range(len(questions))]
