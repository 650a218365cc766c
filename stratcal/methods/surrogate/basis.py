"""Orthonormal polynomials of the germs: Legendre where bounded, Hermite where not."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from stratcal.arrays import Floats, Ints, Mask, batches, library, on_gpu

BLOCK_VALUES = 1 << 22


class Basis:
    """A set of terms, laid out for repeated evaluation in the array library `xp`.

    With `by`, an input for each term, they are the terms' derivatives by those inputs.
    """

    def __init__(self, bounded: Mask, degrees: Ints, xp: Any = np, by: Ints | None = None) -> None:
        self.inputs, self.derives = bounded.size, by is not None
        order = np.arange(int(degrees.max(initial=0)) + 1)
        # Both families obey x p[n] = b[n + 1] p[n + 1] + b[n] p[n - 1].
        legendre = order / np.sqrt(np.abs(4.0 * order**2 - 1))
        recurrence = np.where(bounded, legendre[:, None], np.sqrt(order)[:, None])
        self.recurrence = xp.asarray(recurrence[..., None])
        # Each term lists its factors as rows of a (degree, input) table; row 0 holds ones.
        term, factor = np.nonzero(degrees)
        rows = degrees[term, factor].astype(int) * self.inputs + factor
        if by is not None:
            rows += (factor == by[term]) * order.size * self.inputs
        place = np.arange(term.size) - np.searchsorted(term, term)
        factors = np.zeros((len(degrees), 1 << int(place.max(initial=1)).bit_length()), int)
        factors[term, place] = rows
        self.pairings = [xp.asarray(pairs) for pairs in _pairings(factors)]

    def __call__(self, germs: Floats, dtype: DTypeLike = np.float64) -> Floats:
        """The value of every term at every member, as (terms, members)."""
        if germs.ndim != 2 or germs.shape[1] != self.inputs:
            raise ValueError(f"germs are {germs.shape}, not (members, {self.inputs})")
        values = self._table(germs.T.astype(dtype, order="C"))
        for left, right in self.pairings:
            factors, values = values, library(germs).empty((len(left), len(germs)), dtype)
            if on_gpu(germs):
                _multiply(factors, left, right, values, [slice(None)])
            else:
                _compiled_multiply()(factors, left, right, values, np.arange(len(left)))
        return values

    def blocks(
        self, germs: Floats, dtype: DTypeLike = np.float64, on_cpu: int | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        """The same values for a few members at a time, in bounded memory."""
        each = self.pairings[-1].shape[1] + len(self.recurrence) * self.inputs
        for members in batches(len(germs), each, germs, on_cpu or BLOCK_VALUES):
            yield members, self(germs[members], dtype)

    def _table(self, x: Floats) -> Floats:
        """A row for each degree and input, and then the same for their derivatives."""
        b = self.recurrence.astype(x.dtype)
        table = library(x).empty((1 + self.derives, len(b), *x.shape), x.dtype)
        table[0, 0], table[1:, 0] = 1, 0
        for n in range(1, len(b)):
            raised = np.multiply(x, table[:, n - 1], out=table[:, n])
            if self.derives:
                raised[1] += table[0, n - 1]
            if n > 1:
                raised -= b[n - 1] * table[:, n - 2]
            raised /= b[n]
        return table.reshape(len(table) * len(b) * self.inputs, x.shape[1])


def _pairings(factors: Ints) -> Iterator[Ints]:
    """Rows to multiply two by two, in steps that halve the factors. Terms share most products."""
    while factors.shape[1] > 2:
        left, right = np.hsplit(factors, 2)
        base = factors.max() + 1
        distinct, which = np.unique(left * base + right, return_inverse=True)
        yield np.array(np.divmod(distinct, base))
        factors = which.reshape(left.shape)
    yield np.ascontiguousarray(factors.T)


def _multiply(factors: Floats, left: Ints, right: Ints, values: Floats, rows: Any) -> None:
    """A GPU takes all rows as one slice. The CPU takes them singly, which needs no temporaries."""
    for row in rows:
        np.multiply(factors[left[row]], factors[right[row]], values[row])


@cache
def _compiled_multiply() -> Any:
    from numba import njit

    return njit(_multiply, cache=True, nogil=True)
