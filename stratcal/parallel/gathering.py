"""Puts replies, which come in any order, into the order of the rows."""

import numpy as np

from stratcal.arrays import Arrays, Ints, Mask
from stratcal.parallel.tasks import Reply
from stratcal.store.fingerprint import Keys


class Gathering:
    """Of rows that are equal, only the first is asked for, until `complete` fills in the rest."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self.results: Arrays = {}  # a failed row holds NaN, or else 0
        self.failures: dict[int, str] = {}
        self.sound: Mask = np.zeros(len(keys), bool)
        order = np.argsort(keys, kind="stable")
        ordered = keys[order]
        self._repeats = order[1:][ordered[1:] == ordered[:-1]]
        self._originals = order[np.searchsorted(ordered, keys[self._repeats])]

    @property
    def missing(self) -> Ints:
        waiting = ~self.sound
        waiting[self._repeats] = waiting[list(self.failures)] = False
        return np.flatnonzero(waiting)

    def add(self, reply: Reply) -> None:
        self.failures |= reply.failures
        if not reply.rows.size:
            return
        # Texts differ in length from piece to piece.
        piece = {
            n: v.astype(object) if v.dtype.kind == "S" else v for n, v in reply.results.items()
        }
        self.results = self.results or {
            name: np.zeros((len(self.keys), *values.shape[1:]), values.dtype)
            for name, values in piece.items()
        }
        if (new := _layout(piece)) != (old := _layout(self.results)):
            raise ValueError(f"rows of one work must give like results, not both {old} and {new}")
        for name, values in piece.items():
            self.results[name][reply.rows] = values
        self.sound[reply.rows] = True

    def complete(self) -> None:
        for repeat, original in zip(self._repeats.tolist(), self._originals.tolist(), strict=True):
            if original in self.failures:
                self.failures[repeat] = self.failures[original]
        self.failures = dict(sorted(self.failures.items()))
        for values in (self.sound, *self.results.values()):
            values[self._repeats] = values[self._originals]
            if values.dtype.kind == "f":
                values[~self.sound] = np.nan


def _layout(results: Arrays) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {name: (values.dtype.str, values.shape[1:]) for name, values in results.items()}
