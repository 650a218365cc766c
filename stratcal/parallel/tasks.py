"""What a rank does with a task: it computes and stores some rows, or loads stored ones.

Whole results go between the rank and the disk. The root gets only what `read` makes of them.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.store import pieces
from stratcal.store.fingerprint import Keys, fingerprint
from stratcal.store.index import Hit
from stratcal.store.pieces import Place
from stratcal.store.shards import appender

Read = Callable[[Arrays], Arrays]


class Partial(NamedTuple):
    """`results` are those of the rows that did not fail. `failures` has reasons, by position."""

    results: Arrays
    failures: dict[int, str]


class Work(Protocol):
    """A picklable function of rows. A row's result never depends on the rest of its batch."""

    @property
    def fingerprint(self) -> str:
        """Names all that the results depend on, besides the row."""

    def __call__(self, rows: Floats, /) -> Arrays | Partial:
        """Arrays of numbers or bytes with leading axis n, for rows of shape (n, k)."""


@dataclass(frozen=True)
class Order:
    """What all the tasks of one map share."""

    work: Work
    read: Read | None
    conditions: str  # what a failure depends on besides the work, such as a time limit
    folder: Path | None
    job: str

    @property
    def results_name(self) -> str:
        return fingerprint(self.work.fingerprint)

    @property
    def failures_name(self) -> str:
        return fingerprint(self.work.fingerprint, "failures", self.conditions)

    def reading(self, results: Arrays) -> Arrays:
        # Copies, since the work may use its buffers again for the next task.
        found = self.read(results) if self.read else results
        return {name: np.array(values, order="C") for name, values in found.items()}


@dataclass
class Reply:
    rows: Ints  # those that have results
    results: Arrays = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    stored: list[tuple[Place, bytes]] = field(default_factory=list)  # with their keys
    damaged: set[Path] = field(default_factory=set)
    seconds: float = 0.0
    size: int = 0  # bytes, before `read`


class Task(Protocol):
    def __call__(self, order: Order) -> Reply: ...


@dataclass(frozen=True)
class Compute:
    rows: Ints
    values: Floats
    keys: Keys

    def __call__(self, order: Order) -> Reply:
        started = time.perf_counter()
        outcome = order.work(self.values.copy())
        results, failures = outcome if isinstance(outcome, Partial) else (outcome, {})
        sound = np.delete(np.arange(len(self.rows)), list(failures))
        for name, values in results.items():
            if values.shape[:1] != sound.shape:
                raise ValueError(
                    f"{type(order.work).__name__} gave '{name}' of shape {values.shape} "
                    f"for {sound.size} rows"
                )
        reply = Reply(self.rows[sound], size=sum(values.nbytes for values in results.values()))
        if sound.size:
            self._store(order, order.results_name, sound, results, reply)
            reply.results = order.reading(results)
        if failures:
            reasons = {"reason": np.array([reason.encode() for reason in failures.values()])}
            self._store(order, order.failures_name, np.array(list(failures)), reasons, reply)
            reply.failures = {int(self.rows[at]): reason for at, reason in failures.items()}
        reply.seconds = time.perf_counter() - started
        return reply

    def _store(self, order: Order, name: str, which: Ints, results: Arrays, reply: Reply) -> None:
        if order.folder:
            keys = self.keys[which]
            place = appender(order.folder, order.job).append(name, keys, results)
            reply.stored.append((place, keys.tobytes()))


@dataclass(frozen=True)
class Load:
    hits: list[Hit]  # all of results, or all of failures

    def __call__(self, order: Order) -> Reply:
        reply, rows, parts = Reply(np.empty(0, int)), [], []
        for place, within, numbers in self.hits:
            if content := pieces.read(place):
                parts.append(pieces.decode(place, content)[within])
                rows.append(numbers)
            else:
                reply.damaged.add(place.shard)
        if not parts:
            return reply
        names = parts[0].dtype.names or ()
        found = {name: np.concatenate([part[name] for part in parts]) for name in names}
        if self.hits[0].place.work == order.failures_name:
            reasons = (reason.decode() for reason in found["reason"])
            reply.failures = dict(zip(np.concatenate(rows).tolist(), reasons, strict=True))
        else:
            reply.rows, reply.results = np.concatenate(rows), order.reading(found)
        return reply
