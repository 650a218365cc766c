"""Cuts rows into tasks. Any cut gives the same bits, since rows are stored one by one."""

import math
from collections.abc import Iterable, Iterator

from stratcal.store.index import Hit

TASK_SECONDS = 1.0  # hides the root's cost of a task, and a kill loses little
MOST_GROWTH = 8  # a few quick rows say little about the others
MOST_ROWS = 16_384
MOST_BYTES = 32_000_000
MOST_PIECES = 256


class Pace:
    """The rows that make a task of the right length, going by the latest that finished."""

    def __init__(self) -> None:
        self.rows = 1

    def learn(self, rows: int, seconds: float, size: int) -> None:
        factor = min(TASK_SECONDS / max(seconds, 1e-9), MOST_BYTES / max(size, 1))
        most = min(max(MOST_GROWTH * rows, self.rows), MOST_ROWS)
        self.rows = max(min(int(rows * factor), most), 1)


def spans(count: int, pace: Pace, least: int, ranks: int, unit: int = 1) -> Iterator[slice]:
    """Tasks shrink toward the end, so that all ranks finish together. None splits a `unit`."""
    start, least = 0, min(least, math.ceil(count / ranks))
    while start < count:
        share = math.ceil((count - start) / (2 * ranks - 1))
        size = math.ceil(max(min(pace.rows, share), least) / unit) * unit
        yield slice(start, start + size)
        start += size


def bundles(hits: Iterable[Hit]) -> Iterator[list[Hit]]:
    bundle, size = [], 0
    for hit in hits:
        bundle.append(hit)
        if (size := size + hit.place.size) > MOST_BYTES // 4 or len(bundle) == MOST_PIECES:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle
