"""Puts pieces of results, which come in any order, into the order of the rows."""

from collections.abc import Callable

import numpy as np

from stratcal.arrays import Arrays

Read = Callable[[Arrays], Arrays]


class Gathering:
    """`missing` has the keys with no result yet, each with the first row that has that key."""

    def __init__(self, keys: list[bytes], read: Read | None) -> None:
        self.missing: dict[bytes, int] = {}
        self._first_rows = np.array([self.missing.setdefault(k, i) for i, k in enumerate(keys)])
        self._read = read
        self._results: Arrays = {}

    def add(self, keys: list[bytes], results: Arrays) -> int:
        """Takes those rows of a piece that are missing, and says how many they were."""
        wanted = {key: index for index, key in enumerate(keys) if key in self.missing}
        # A copy, so that `read` cannot alter what is yet to be stored.
        piece = {name: values[list(wanted.values())] for name, values in results.items()}
        if self._read:
            piece = self._read(piece)
        self._results = self._results or {
            name: np.empty((len(self._first_rows), *values.shape[1:]), values.dtype)
            for name, values in piece.items()
        }
        if (new := _layout(piece)) != (old := _layout(self._results)):
            raise ValueError(f"rows of one work must give like results, not both {old} and {new}")
        rows = [self.missing.pop(key) for key in wanted]
        for name, values in piece.items():
            self._results[name][rows] = values
        return len(rows)

    def results(self) -> Arrays:
        duplicates = np.flatnonzero(self._first_rows != np.arange(len(self._first_rows)))
        for values in self._results.values():
            values[duplicates] = values[self._first_rows[duplicates]]
        return self._results


def _layout(results: Arrays) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {name: (values.dtype.str, values.shape[1:]) for name, values in results.items()}
