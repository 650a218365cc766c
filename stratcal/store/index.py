"""Which rows a campaign has stored, and where."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Ints
from stratcal.errors import InputError
from stratcal.files import explaining_failed_writes
from stratcal.store import shards
from stratcal.store.fingerprint import KEY, Keys
from stratcal.store.pieces import Place


class Hit(NamedTuple):
    """Some wanted rows that one piece holds."""

    place: Place
    within: Ints  # their positions in the piece
    rows: Ints


class Index:
    """Lives on the root, and is told of each piece that a rank stores."""

    def __init__(self, campaign: Path) -> None:
        self.folder = (campaign / shards.FOLDER_NAME).absolute()
        self.job = token_hex(8)
        with explaining_failed_writes(self.folder):
            self.folder.mkdir(exist_ok=True)
        self.rebuild()

    def rebuild(self, damaged: Iterable[Path] = ()) -> None:
        """Only while no task runs."""
        self._works: dict[str, _Work] = defaultdict(_Work)
        try:
            for shard in damaged:
                shards.set_aside(shard)
            shards.merge_if_many(self.folder)
            for shard in shards.listed(self.folder):
                for place, keys in shards.contents(shard):
                    self.add(place, keys)
        except OSError as error:
            raise InputError(
                f"cannot read {error.filename or self.folder}: {error.strerror}; mend that, or "
                "delete it to have its work done again"
            ) from error

    def add(self, place: Place, keys: bytes) -> None:
        work = self._works[place.work]
        work.places.append(place)
        work.unsorted += keys

    def find(self, work: str, keys: Keys, rows: Ints) -> Iterator[Hit]:
        """`rows` number the keys."""
        if work in self._works:
            yield from self._works[work].find(keys, rows)


class _Work:
    """Arrays, not a dict, since a million rows would take five times the memory."""

    def __init__(self) -> None:
        self.places: list[Place] = []
        self.unsorted = bytearray()
        self._keys: Keys = np.empty(0, KEY)
        self._serials: Ints = np.empty(0, int)  # a row's number, in the order of `places`
        self._ends: Ints = np.zeros(1, int)  # of each place's serials, after a 0

    def find(self, keys: Keys, rows: Ints) -> Iterator[Hit]:
        self._sort()
        latest = np.searchsorted(self._keys, keys, side="right") - 1
        stored = self._keys[latest] == keys
        serials, rows = self._serials[latest[stored]], rows[stored]
        order = np.argsort(serials)
        serials, rows = serials[order], rows[order]
        numbers = np.searchsorted(self._ends, serials, side="right") - 1
        pieces, starts = np.unique(numbers, return_index=True)
        for piece, start, end in zip(pieces, starts, [*starts[1:], len(rows)], strict=False):
            yield Hit(self.places[piece], serials[start:end] - self._ends[piece], rows[start:end])

    def _sort(self) -> None:
        if not self.unsorted:
            return
        fresh = np.frombuffer(self.unsorted, KEY)
        order = np.argsort(fresh, kind="stable")
        at = np.searchsorted(self._keys, fresh[order], side="right")
        self._keys = np.insert(self._keys, at, fresh[order])
        self._serials = np.insert(self._serials, at, self._ends[-1] + order)
        sizes = [place.rows for place in self.places[len(self._ends) - 1 :]]
        self._ends = np.append(self._ends, self._ends[-1] + np.cumsum(sizes))
        self.unsorted = bytearray()
