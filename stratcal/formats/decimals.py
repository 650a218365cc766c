"""Numbers written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from stratcal.arrays import Floats

BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null"})

_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_THREE_DECIMALS = re.compile(r"[.,]\d{3}(?!\d)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PLAIN = re.compile(r"[+-]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eE][+-]?\d+)?")
_TYPESET = str.maketrans("\u2212\u2013\u00a0\u202f\u2019", "--  '")


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that a file uses for decimals, or None if its cells leave that open."""
    text = "\n".join(cells).replace("\u2212", "-")
    shown = [mark for mark in ".," if mark in text and _shows_decimals(text, mark)]
    if shown:
        return shown[0] if len(shown) == 1 else None
    # Semicolons come from the countries where 1.250 can mean 1250.
    return None if delimiter == ";" else "."


def _shows_decimals(text: str, mark: str) -> bool:
    number = rf"^(?!{_EITHER_WAY.pattern}$)[+-]?\d+[{mark}]\d+(?:[eE][+-]?\d+)?$"
    return re.search(number, text, re.MULTILINE) is not None


def is_number(cell: str) -> bool:
    cell = cell.translate(_TYPESET)
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def plain_numbers(cells: Sequence[str], mark: str | None) -> Floats:
    """All at once, as `parse_number` reads them, with NaN for each that needs its closer look."""
    text = "\0".join(cells)
    if mark is None:
        text = _THREE_DECIMALS.sub("?", text).replace(",", ".")
    elif mark == ",":
        text = text.replace(".", "?").replace(",", ".")
    words = text.replace("_", "?").split("\0") if cells else []  # Python would read 1_000
    try:
        values = np.array(words, dtype=float)
    except ValueError:
        values = np.array([number_or_nan(float, word) for word in words])
    return np.where(np.isfinite(values), values, np.nan)


def number_or_nan(read: Callable[[Any], float], cell: object) -> float:
    try:
        return read(cell)
    except ValueError:
        return math.nan


def parse_number(cell: str, mark: str | None) -> float:
    """A finite number, or a ValueError that gives the cause and the remedy."""
    if not is_number(cell):
        found = f"'{cell[:40]}' is not a number" if cell else "the cell is blank"
        raise ValueError(f"{found}; write a plain number such as 12.5")
    digits = cell.translate(_TYPESET)
    if either_way := _EITHER_WAY.fullmatch(digits):
        if either_way[1] != mark:
            whole, part = digits.split(either_way[1])
            raise ValueError(
                f"'{cell}' may have a decimal mark or a thousands separator; write {whole}{part} "
                f"or {whole}.{part}0, and use one decimal mark throughout the file"
            )
    elif grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if not math.isfinite(value := float(digits.replace(",", "."))):
        raise ValueError(f"'{cell[:40]}' is too large; write a finite number")
    return value


def why_not(read: Callable[[Any], float], cell: object) -> str:
    try:
        return f"{read(cell)} is not a finite number"
    except ValueError as error:
        return str(error)
