"""Puts pieces of results, which come in any order, into the order of the rows."""

from collections.abc import Callable

import numpy as np

from stratcal.arrays import Arrays

Read = Callable[[Arrays], Arrays]


class Gathering:
    def __init__(self, keys: list[bytes], read: Read | None) -> None:
        self.missing: dict[bytes, int] = {}
        """The keys that have no result yet, each with the first row that has it."""
        self._first_rows = np.array([self.missing.setdefault(k, i) for i, k in enumerate(keys)])
        self._read = read
        self._results: Arrays = {}

    def add(self, keys: list[bytes], results: Arrays) -> None:
        """Takes the rows of a piece that are missing, and ignores the others."""
        wanted = {key: index for index, key in enumerate(keys) if key in self.missing}
        # `read` gets a copy, so that it cannot alter what is yet to be stored.
        piece = {name: values[list(wanted.values())] for name, values in results.items()}
        rows = [self.missing.pop(key) for key in wanted]
        for name, values in (self._read(piece) if self._read else piece).items():
            if name not in self._results:
                shape = (len(self._first_rows), *values.shape[1:])
                self._results[name] = np.empty(shape, values.dtype)
            self._results[name][rows] = values

    def results(self) -> Arrays:
        duplicates = np.flatnonzero(self._first_rows != np.arange(len(self._first_rows)))
        for values in self._results.values():
            values[duplicates] = values[self._first_rows[duplicates]]
        return self._results
