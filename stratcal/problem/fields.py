"""Random fields, by Karhunen-Loève expansion on a regular grid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats

# Eigenvalues below this share of the largest are rounding noise, and so are their modes.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class FieldExpansion:
    """A field of unit variance is `sum(sqrt(eigenvalue) * mode * standard normal)`."""

    eigenvalues: Floats  # falling; each is its mode's share of the variance
    modes: Floats  # (terms, y, x), each of mean square 1

    @property
    def patterns(self) -> Floats:
        return np.sqrt(self.eigenvalues)[:, None, None] * self.modes


@dataclass(frozen=True)
class Spectrum:
    """All the eigenvalues that a grid resolves. Modes are large, so they are built on demand."""

    eigenvalues: Floats
    modes: Callable[[int], Floats]  # the first so many

    def leading(self, terms: int) -> FieldExpansion:
        return FieldExpansion(self.eigenvalues[:terms], self.modes(terms))


def squared_exponential(
    x: Floats, y: Floats, length_x: float, length_y: float, terms: int
) -> FieldExpansion:
    """The leading modes of `exp(-dx^2 / 2 Lx^2 - dy^2 / 2 Ly^2)`; fewer if the grid has no more."""
    return separable_spectrum(x, y, length_x, length_y).leading(terms)


def separable_spectrum(x: Floats, y: Floats, length_x: float, length_y: float) -> Spectrum:
    """Of the squared exponential, whose modes are products of one-dimensional ones.

    Of a tied pair, the one with the lower x mode comes first, whatever the LAPACK build.
    """
    (along_x, modes_x), (along_y, modes_y) = _along_line(x, length_x), _along_line(y, length_y)
    products = np.outer(along_x, along_y).ravel()
    order = np.argsort(-products, kind="stable")
    i, j = np.divmod(order, along_y.size)
    return Spectrum(products[order], lambda n: modes_y[j[:n], :, None] * modes_x[i[:n], None, :])


def _along_line(centres: Floats, length: float) -> tuple[Floats, Floats]:
    offsets = centres - centres[0]
    correlation = np.exp(-0.5 * (np.subtract.outer(offsets, offsets) / length) ** 2)
    eigenvalues, vectors = np.linalg.eigh(correlation / centres.size)
    eigenvalues, modes = eigenvalues[::-1], vectors.T[::-1] * np.sqrt(centres.size)
    kept = eigenvalues > NEGLIGIBLE * eigenvalues[0]
    return eigenvalues[kept], (modes * np.where(modes[:, :1] < 0, -1, 1))[kept]
