"""A task is some rows of one work. This is how rows are split, and what a rank does with them."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats


class Work(Protocol):
    """A picklable function of rows. A row's result never depends on the rest of its batch."""

    @property
    def fingerprint(self) -> str:
        """Names all that the results depend on, besides the row."""

    def __call__(self, rows: Floats, /) -> Arrays:
        """Numeric or boolean arrays with leading axis n, for rows of shape (n, k)."""


class Reply(NamedTuple):
    span: slice
    results: Arrays
    seconds: float


def spans(count: int, batch: int, ranks: int) -> Iterator[slice]:
    """Tasks of at most `batch` rows, which shrink so that all ranks finish together."""
    start = 0
    while start < count:
        left = count - start
        size = min(batch, left if ranks == 1 else math.ceil(left / (2 * ranks)))
        yield slice(start, start + size)
        start += size


def perform(work: Work, span: slice, rows: Floats) -> Reply:
    started = time.perf_counter()
    # Copies, since the work may write to its rows, or reuse its result buffers for the next task.
    results = {name: np.array(values, order="C") for name, values in work(rows.copy()).items()}
    for name, values in results.items():
        if values.shape[:1] != (len(rows),):
            raise ValueError(
                f"{type(work).__name__} gave '{name}' of shape {values.shape} for {len(rows)} rows"
            )
    return Reply(span, results, time.perf_counter() - started)
