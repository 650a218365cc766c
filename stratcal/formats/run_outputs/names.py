"""Names in an output file: a path with '/', and an index such as [-1, 10:20]."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from stratcal.errors import InputError, suggestion

SITE = "{site}"
Index = tuple[int | slice, ...]

_NAME = re.compile(r"([^][]+)(?:\[([^][]+)\])?\s*")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Name(NamedTuple):
    text: str
    path: str
    entries: tuple[int | slice | None, ...]  # None stands for '...'

    @property
    def keys(self) -> list[str]:
        return self.path.strip("/").split("/")

    def index_for(self, file: str, shape: Sequence[int]) -> Index:
        """An entry for each dimension, all of them inside the shape."""
        where = f"{file}: '{self.text}' does not fit the shape {tuple(shape)}"
        spare = len(shape) - sum(entry is not None for entry in self.entries)
        if spare < 0:
            raise InputError(f"{where}; give at most {len(shape)} indices")
        index: list[int | slice] = []
        for entry in self.entries if None in self.entries else (*self.entries, None):
            index += [slice(None)] * spare if entry is None else [entry]
        for entry, size in zip(index, shape, strict=True):
            if not _is_inside(entry, size):
                raise InputError(f"{where}; count from 0, or the run may have stopped early")
        return tuple(index)


def _is_inside(entry: int | slice, size: int) -> bool:
    if isinstance(entry, int):
        return -size <= entry < size
    # NumPy would shorten a slice without a word.
    return all(end is None or -size <= end <= size for end in (entry.start, entry.stop))


def kept(dimensions: Sequence[str], index: Index) -> tuple[str, ...]:
    """The dimensions that an index leaves."""
    return tuple(one for one, at in zip(dimensions, index, strict=True) if isinstance(at, slice))


def check_name(name: str) -> None:
    """Raise a ValueError, with the remedy, for a name that no file could answer."""
    parsed(name.replace(SITE, "0"))


@lru_cache(maxsize=4096)
def parsed(text: str) -> Name:
    refusal = ValueError(
        f"'{text}' is not a name with an optional index; write it like 'flow/head' or "
        "'elevation[-1, 10:20]', and a column such as 'Head [m]' as 'head_m'"
    )
    parts = _NAME.fullmatch(text)
    if not parts or not parts[1].strip("/ "):
        raise refusal
    entries: list[int | slice | None] = []
    for entry in parts[2].split(",") if parts[2] else ():
        ends = [end.strip() for end in entry.split(":")]
        if ends == ["..."] and None not in entries:
            entries.append(None)
            continue
        if ends == [""] or len(ends) > 3 or not all(map(_INTEGER.fullmatch, filter(None, ends))):
            raise refusal
        numbers = [int(end) if end else None for end in ends]
        if numbers[2:] == [0]:
            raise refusal
        entries.append(slice(*numbers) if len(numbers) > 1 else numbers[0])
    return Name(text, parts[1].strip(), tuple(entries))


def matching(file: str, kind: str, key: str, known: Iterable[str]) -> str:
    """The known key that is spelt the same, or else the only one that differs in case alone."""
    keys = list(known)
    if key in keys:
        return key
    alike = [one for one in keys if one.casefold() == key.casefold()]
    if len(alike) != 1:
        remedy = suggestion(key, keys) if keys else "the run may have stopped early"
        raise InputError(f"{file}: no {kind} '{key}'; {remedy}")
    return alike[0]
