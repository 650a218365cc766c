"""Constants and indexing that all processes share."""

from typing import Any, NamedTuple

import numpy as np

from stratcal.backends.primitives import Record, real

ZERO, ONE = real(0), real(1)
# Keeps divisors off zero, and is the floor under which fading flows would turn denormal and slow.
TINY = real(1e-12)
FLATTEST = real(1e-6)  # or, with a power of the slope under 1, a flat would be infinitely stiff
LAND, SEA = 0, 1
# As arguments. Numba would compile a function anew for each of Python's own two.
YES: Any = np.True_
NO: Any = np.False_


class Moment(NamedTuple):
    age: int  # its number, from the oldest
    layer: int
    dt: float  # the step's length, or the span's, in My
    sea_level: float  # in a step, or after a span as its mean
    step: int  # counted anew whenever the step's length is chosen


def map_at(shared: Record, member: Record, terms: Record, i: int) -> float:
    """A member's value in a cell, of a map that a process shares. It is 0 outside the basin."""
    value = ZERO
    for term in range(terms[0], terms[1]):
        value += member.weights[term] * shared.patterns[term, i]
    return value


def margin(cells: Record) -> int:
    """What to add to a cell's number in the fields that neighbours read."""
    return (cells.z.size - cells.rise.size) // 2


def across(cells: Record, face: int) -> int:
    """What to add to a cell's number to cross its east, west, north or south face."""
    distance = 1 if face < 2 else cells.row.size
    return distance if face % 2 == 0 else -distance


def flushed(value: float) -> float:
    return value if value > TINY else ZERO
