"""Orthonormal polynomials of the germs: Legendre where bounded, Hermite where not."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from numpy.typing import DTypeLike

from stratcal.arrays import Floats, Ints, Mask

BLOCK_VALUES = 1 << 22


class Basis:
    """A set of terms, laid out for repeated evaluation."""

    def __init__(self, bounded: Mask, degrees: Ints) -> None:
        inputs = bounded.size
        order = np.arange(int(degrees.max(initial=0)) + 1)
        # Both families obey x p[n] = b[n + 1] p[n + 1] + b[n] p[n - 1].
        legendre = order / np.sqrt(np.abs(4.0 * order**2 - 1))
        self.recurrence = np.where(bounded, legendre[:, None], np.sqrt(order)[:, None])
        # Each term lists its factors as rows of a (degree, input) table; row 0 holds ones.
        rows = np.where(degrees > 0, degrees.astype(np.int32) * inputs + np.arange(inputs), 0)
        width = max(2, int(np.count_nonzero(degrees, axis=1).max(initial=0)))
        padded = np.pad(rows, ((0, 0), (0, 1)))
        self.factors = np.ascontiguousarray(-np.sort(-padded, axis=1)[:, :width], np.int32)

    def __call__(self, germs: Floats, dtype: DTypeLike = np.float64) -> Floats:
        """The value of every term at every member, as (terms, members)."""
        if germs.ndim != 2 or germs.shape[1] != self.recurrence.shape[1]:
            raise ValueError(f"germs are {germs.shape}, not (members, {self.recurrence.shape[1]})")
        values = np.empty((len(self.factors), len(germs)), dtype)
        table = _tabulate(np.ascontiguousarray(germs.T, dtype), self.recurrence.astype(dtype))
        _multiply(table, self.factors, values)
        return values

    def blocks(self, germs: Floats) -> Iterator[tuple[slice, Floats]]:
        """The same values for a few members at a time, in bounded memory."""
        step = max(1, BLOCK_VALUES // max(1, len(self.factors)))
        for first in range(0, len(germs), step):
            members = slice(first, first + step)
            yield members, self(germs[members])


@njit(cache=True, nogil=True, error_model="numpy")
def _tabulate(germs: Floats, recurrence: Floats) -> Floats:
    inputs, members = germs.shape
    table = np.ones((len(recurrence) * inputs, members), germs.dtype)
    for degree in range(1, len(recurrence)):
        for i in range(inputs):
            row, x = table[degree * inputs + i], germs[i]
            last, before = table[(degree - 1) * inputs + i], table[max(degree - 2, 0) * inputs + i]
            down, up = recurrence[degree - 1, i], recurrence[degree, i]
            for m in range(members):
                row[m] = (x[m] * last[m] - down * before[m]) / up
    return table


@njit(cache=True, nogil=True, error_model="numpy")
def _multiply(table: Floats, factors: Ints, values: Floats) -> None:
    for term in range(len(factors)):
        value, first, second = values[term], table[factors[term, 0]], table[factors[term, 1]]
        for m in range(value.size):
            value[m] = first[m] * second[m]
        for row in factors[term, 2:]:
            if row:
                further = table[row]
                for m in range(value.size):
                    value[m] *= further[m]
