"""Stationary correlations on a regular grid, and their Karhunen-Loève spectra."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import gamma, kv

from stratcal.arrays import Floats, Ints
from stratcal.problem.fields import NEGLIGIBLE, Spectrum, separable_spectrum

MOST_COSINES, MOST_ALONG = 4096, 128
TIED = 1e-9


@dataclass(frozen=True)
class Correlation:
    """Matérn's, which is the exponential at smoothness 1/2 and squared exponential at infinity."""

    nx: int
    ny: int
    length_x: float  # in cells
    length_y: float
    smoothness: float

    def by_lag(self) -> Floats:
        """Between cells that are so many rows and columns apart."""
        r = np.hypot(
            np.arange(self.ny)[:, None] / self.length_y, np.arange(self.nx) / self.length_x
        )
        nu = self.smoothness
        if nu == math.inf:
            return np.exp(-0.5 * r * r)
        scaled = np.clip(math.sqrt(2 * nu) * r, 1e-12, 1e3)
        return np.where(r > 0, 2 ** (1 - nu) / gamma(nu) * scaled**nu * kv(nu, scaled), 1)


@lru_cache(maxsize=4)
def spectrum(of: Correlation) -> Spectrum:
    if of.smoothness == math.inf:
        x, y = np.arange(of.nx, dtype=float), np.arange(of.ny, dtype=float)
        return separable_spectrum(x, y, of.length_x, of.length_y)
    return _projected_spectrum(of)


def _projected_spectrum(of: Correlation) -> Spectrum:
    """By Galerkin's method on products of cosines, which is exact on a grid of no more cells.

    Even and odd cosines do not mix, so there are four small problems. Each of a tied pair of modes
    falls in its own, and the one that is even in x comes first.
    """
    count_x, count_y = _cosine_counts(of)
    cos_x, cos_y = _cosines(of.nx, count_x), _cosines(of.ny, count_y)
    mirrored = np.pad(of.by_lag(), (0, 1), mode="edge")
    power = np.fft.rfft2(np.pad(mirrored, [(0, of.ny - 1), (0, of.nx - 1)], mode="reflect")).real
    values: list[float] = []
    shapes: list[tuple[Floats, Floats, Floats]] = []
    for odd_x, odd_y in product(range(min(count_x, 2)), range(min(count_y, 2))):
        along_x, along_y = cos_x[odd_x::2], cos_y[odd_y::2]
        matrix = np.tensordot(_overlaps(along_y) @ power[: of.ny + 1], _overlaps(along_x), (2, 2))
        size = len(along_y) * len(along_x)
        found, vectors = np.linalg.eigh(matrix.transpose(0, 2, 1, 3).reshape(size, size))
        values += found.tolist()
        shapes += [(along_y.T, _signed(v).reshape(len(along_y), -1), along_x) for v in vectors.T]
    order = _falling(np.array(values))
    if count_x * count_y < of.nx * of.ny:
        order = order[: -(-len(values) // 3)]  # the rest need finer cosines

    def modes(terms: int) -> Floats:
        return np.array([np.linalg.multi_dot(shapes[n]) for n in order[:terms]])

    return Spectrum(np.array(values)[order], modes)


def _cosine_counts(of: Correlation) -> tuple[int, int]:
    """In proportion to the correlation lengths that fit along each axis."""
    if of.nx * of.ny <= MOST_COSINES and max(of.nx, of.ny) <= MOST_ALONG:
        return of.nx, of.ny
    ratio = (of.nx / of.length_x) / (of.ny / of.length_y)
    count_y = min(max(round(math.sqrt(MOST_COSINES / ratio)), MOST_COSINES // MOST_ALONG), of.ny)
    count_x = min(max(MOST_COSINES // count_y, MOST_COSINES // MOST_ALONG), of.nx, MOST_ALONG)
    return count_x, min(MOST_COSINES // count_x, of.ny, MOST_ALONG)


def _cosines(cells: int, count: int) -> Floats:
    """Each of mean square 1."""
    waves = np.arange(count)[:, None]
    return np.where(waves, math.sqrt(2), 1) * np.cos(
        np.pi * waves * (np.arange(cells) + 0.5) / cells
    )


def _overlaps(cosines: Floats) -> Floats:
    """What each frequency of the correlation adds to the covariance of two cosines."""
    cells = cosines.shape[1]
    transform = np.fft.rfft(cosines, 2 * cells)
    weights = np.r_[0.5, np.ones(cells - 1), 0.5] / cells**3
    return (transform[:, None] * transform.conj()).real * weights


def _signed(vector: Floats) -> Floats:
    """Its first large entry is positive. The largest would not do, as symmetry can tie it."""
    return vector * np.sign(vector[np.argmax(abs(vector) > 0.6 * abs(vector).max())])


def _falling(values: Floats) -> Ints:
    """Ties stay in the order given, and rounding noise is left out."""
    order = np.argsort(-values)[: np.count_nonzero(values > NEGLIGIBLE * values.max())]
    rank = np.cumsum(np.r_[False, values[order[1:]] < (1 - TIED) * values[order[:-1]]])
    return order[np.lexsort((order, rank))]
