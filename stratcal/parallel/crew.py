"""Hands tasks to the workers and to a thread on the root, and collects the replies.

The root's main thread never computes, so it is always free to hand out more and to notice a fault.
"""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from stratcal.parallel.deadline import heed_warning
from stratcal.parallel.tasks import Order, Reply, Task
from stratcal.parallel.transport import perform_shared, share

ROOT_COMPUTES_UP_TO_RANKS = 16
TASKS_AHEAD_PER_RANK = 2  # so that none runs dry, yet tasks are cut by a recent pace
TICK_SECONDS = 0.5


class Crew:
    """All ranks of a job. `bind_gpu` is for the root's thread: CUDA binds a thread at a time."""

    def __init__(self, workers: Executor | None, ranks: int, bind_gpu: Callable[[], Any]) -> None:
        self.ranks = ranks
        self.workers = workers
        self.root_jobs: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self.root_jobs.put(bind_gpu)
        # A daemon, so that a long task does not delay the exit after a fault.
        threading.Thread(target=self._serve_on_root, daemon=True).start()

    def dismiss(self) -> None:
        self.root_jobs.put(None)

    def _serve_on_root(self) -> None:
        while job := self.root_jobs.get():
            job()


class Round:
    """Some tasks of one order, for the root `alone` or for all ranks.

    Every task is queued for the workers, and the root takes one by cancelling it there. So no
    worker ever waits for the root to finish a task.
    """

    def __init__(self, crew: Crew, order: Order, alone: bool) -> None:
        self._crew, self._order = crew, order
        self._workers = None if alone else crew.workers
        self._root_computes = self._workers is None or crew.ranks <= ROOT_COMPUTES_UP_TO_RANKS
        self._queued: dict[int, Future[Reply]] = {}
        self._outcomes: SimpleQueue[tuple[int, Reply] | BaseException] = SimpleQueue()
        self._abandoned = False

    def run(self, tasks: Iterable[Task], tick: Callable[[], None]) -> Generator[Reply]:
        """Raises what a task raised, on whichever rank. Closing it withdraws waiting tasks."""
        numbered = enumerate(tasks)
        try:
            if self._workers:
                for receipt in share(self._workers, self._order):
                    receipt.add_done_callback(partial(self._collect, -1))
            for number, task in islice(numbered, TASKS_AHEAD_PER_RANK * self._crew.ranks):
                self._queue(number, task)
            while self._queued:
                yield self._next_reply(tick)
                for number, task in islice(numbered, 1):
                    self._queue(number, task)
        finally:
            self._abandoned = True
            for future in self._queued.values():
                future.cancel()

    def _next_reply(self, tick: Callable[[], None]) -> Reply:
        while True:
            heed_warning()
            try:
                outcome = self._outcomes.get(timeout=TICK_SECONDS)
            except Empty:
                tick()
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            del self._queued[outcome[0]]
            return outcome[1]

    def _queue(self, number: int, task: Task) -> None:
        future = self._workers.submit(perform_shared, task) if self._workers else Future()
        self._queued[number] = future
        future.add_done_callback(partial(self._collect, number))
        if self._root_computes:
            self._crew.root_jobs.put(partial(self._steal, number, task))

    def _steal(self, number: int, task: Task) -> None:
        future = self._queued.get(number)
        if future and future.cancel() and not self._abandoned:
            try:
                self._outcomes.put((number, task(self._order)))
            except BaseException as error:
                self._outcomes.put(error)

    def _collect(self, number: int, future: Future[Any]) -> None:
        if future.cancelled():
            return
        if error := future.exception():
            self._outcomes.put(error)
        elif reply := future.result():
            self._outcomes.put((number, reply))
