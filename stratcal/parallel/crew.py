"""Hands tasks to the workers and to a thread on the root, and collects the replies.

The root's main thread never computes, so it is always free to store rows and to notice a fault.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from stratcal.arrays import Floats
from stratcal.parallel.tasks import Reply, Work, perform, spans
from stratcal.parallel.transport import perform_shared, share

ROOT_COMPUTES_UP_TO_RANKS = 16
# Enough that no rank runs dry while a shard is written; few enough that replies cannot pile up.
TASKS_AHEAD_PER_RANK = 32


class Crew:
    """All ranks of a job. `bind_gpu` is for the root's thread: CUDA binds a thread at a time."""

    def __init__(self, workers: Executor | None, ranks: int, bind_gpu: Callable[[], Any]) -> None:
        self.ranks = ranks
        self.workers = workers
        self.root_jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.bind_gpu = bind_gpu
        # A daemon, so that a long task does not delay the exit after a fault.
        threading.Thread(target=self._serve_on_root, daemon=True).start()

    def dismiss(self) -> None:
        self.root_jobs.put(None)

    def _serve_on_root(self) -> None:
        while job := self.root_jobs.get():
            job()


class Round:
    """The tasks of one work over some rows.

    Every task is queued for the workers, and the root takes one by cancelling it there. So no
    worker ever waits for the root to finish a task.
    """

    def __init__(self, crew: Crew, work: Work, rows: Floats, batch: int) -> None:
        self._crew, self._work, self._rows = crew, work, rows
        self._workers = crew.workers if len(rows) > 1 else None
        self._root_computes = self._workers is None or crew.ranks <= ROOT_COMPUTES_UP_TO_RANKS
        self._spans = spans(len(rows), batch, crew.ranks)
        self._queued: dict[int, Future[Reply]] = {}
        self._outcomes: SimpleQueue[Reply | BaseException] = SimpleQueue()
        self._abandoned = False

    def start(self) -> None:
        if self._root_computes:
            self._crew.root_jobs.put(partial(self._attempt, self._crew.bind_gpu))
        if self._workers:
            for receipt in share(self._workers, self._work):
                receipt.add_done_callback(self._collect)
        self._queue(TASKS_AHEAD_PER_RANK * self._crew.ranks)

    @property
    def unfinished(self) -> bool:
        return bool(self._queued)

    def next_reply(self, timeout: float) -> Reply | None:
        """Raises what a task raised, on whichever rank."""
        try:
            outcome = self._outcomes.get(timeout=timeout)
        except Empty:
            return None
        if isinstance(outcome, BaseException):
            raise outcome
        del self._queued[outcome.span.start]
        self._queue(1)
        return outcome

    def abandon(self) -> list[Reply]:
        """Withdraws the tasks that no rank has begun, and gives the replies not yet taken."""
        self._abandoned = True
        for future in self._queued.values():
            future.cancel()
        outcomes = [self._outcomes.get() for _ in range(self._outcomes.qsize())]
        return [outcome for outcome in outcomes if isinstance(outcome, Reply)]

    def _queue(self, count: int) -> None:
        for span in islice(self._spans, count):
            rows, workers = self._rows[span], self._workers
            future = workers.submit(perform_shared, span, rows) if workers else Future()
            future.add_done_callback(self._collect)
            self._queued[span.start] = future
            if self._root_computes:
                self._crew.root_jobs.put(partial(self._attempt, partial(self._steal, span)))

    def _steal(self, span: slice) -> None:
        future = self._queued.get(span.start)
        if future and future.cancel() and not self._abandoned:
            self._outcomes.put(perform(self._work, span, self._rows[span]))

    def _attempt(self, step: Callable[[], Any]) -> None:
        try:
            step()
        except BaseException as error:
            self._outcomes.put(error)

    def _collect(self, future: Future[Any]) -> None:
        if not future.cancelled() and (outcome := future.exception() or future.result()):
            self._outcomes.put(outcome)
