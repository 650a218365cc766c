"""Lets several plain functions pool what they ask for, so that one map can serve them all."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Ask = Callable[[tuple[Hashable, Any]], Any]  # a kind of question, and a list or array of items


def in_lockstep(
    functions: Sequence[Callable[[Ask], T]], answer: Callable[[Any, list[Any]], Any]
) -> list[T]:
    """Each function's result. Whenever all are waiting, each kind of question is answered at once.

    `answer` gets the kind and each asker's items, and gives a result for every item, in order.
    """
    threads = [_Paused(function) for function in functions]
    while waiting := [thread for thread in threads if not thread.outcome.done()]:
        by_kind = defaultdict(list)
        for thread in waiting:
            by_kind[thread.question[0]].append(thread)
        for kind, askers in by_kind.items():
            asked = [thread.question[1] for thread in askers]
            found = answer(kind, asked)
            for thread, items in zip(askers, asked, strict=True):
                thread.resume(found[: len(items)])
                found = found[len(items) :]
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
