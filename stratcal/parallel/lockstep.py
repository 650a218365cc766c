"""Lets several plain functions pool what they ask for, so that one map can serve them all."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Ask = Callable[[Any], Any]


def in_lockstep(
    functions: Sequence[Callable[[Ask], T]], answer: Callable[[list[Any]], Sequence[Any]]
) -> list[T]:
    """Each function's result. Whenever all are waiting, their questions are answered together."""
    threads = [_Paused(function) for function in functions]
    while waiting := [thread for thread in threads if not thread.outcome.done()]:
        answers = answer([thread.question for thread in waiting])
        for thread, reply in zip(waiting, answers, strict=True):
            thread.resume(reply)
    return [thread.outcome.result() for thread in threads]


class _Paused:
    """A function on a thread of its own, which runs only while its owner waits for it."""

    def __init__(self, function: Callable[[Ask], Any]) -> None:
        self.outcome: Future[Any] = Future()
        self._questions: SimpleQueue[Any] = SimpleQueue()
        self._answers: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._run, args=[function], daemon=True).start()
        self.question = self._questions.get()

    def resume(self, answer: Any) -> None:
        self._answers.put(answer)
        self.question = self._questions.get()

    def _ask(self, question: Any) -> Any:
        self._questions.put(question)
        return self._answers.get()

    def _run(self, function: Callable[[Ask], Any]) -> None:
        try:
            self.outcome.set_result(function(self._ask))
        except BaseException as error:
            self.outcome.set_exception(error)
        self._questions.put(None)
