"""Cells of text as numbers, where a bad one matters only if it is used."""

import math
from collections.abc import Callable
from typing import Any


def number_or_nan(read: Callable[[Any], float], cell: object) -> float:
    try:
        return read(cell)
    except ValueError:
        return math.nan


def why_not(read: Callable[[Any], float], cell: object) -> str:
    try:
        return f"{read(cell)} is not a finite number"
    except ValueError as error:
        return str(error)
