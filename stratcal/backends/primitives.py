"""What a kernel may ask of its backend. The bodies here are the CPU's.

A kernel is a set of plain functions for one member, which loop as `for i in range(lane, n, lanes)`.
"""

from typing import Any

import numpy as np

# A NumPy record with nested arrays. Its shapes are part of its type, so the compiler sees every
# size and offset as a constant and can vectorise without checking for overlap.
Record = Any

# Bare literals would promote the arithmetic to float64.
real: Any = np.float32
double: Any = np.float64
# An index that might be negative would wrap around, and that test keeps a loop from vectorising.
at: Any = np.uint64

MOST_ROWS = 32


def team() -> tuple[int, int]:
    """This lane's number, and how many lanes share the member."""
    return 0, 1


def rows() -> tuple[int, int]:
    """For nested loops, lanes stand in at most `MOST_ROWS` rows: this one's, and how many."""
    return 0, 1


def columns() -> tuple[int, int]:
    """This lane's place in its row, and the row's length."""
    return 0, 1


def row_barrier() -> None:
    """Wait until every lane of this row has come this far."""


def barrier() -> None:
    """Wait until every lane of the member has come this far."""


def total(value: float) -> float:
    """The sum over the member's lanes, which every lane gets. It is also a barrier."""
    return double(value)


def rolled(count: int) -> int:
    """The same count, hidden from the compiler, for a loop that is not worth unrolling."""
    return count
