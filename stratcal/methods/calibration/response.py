"""A surrogate of the data, cut down to what a weighted misfit can feel."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, library
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.expansion import Expansion

BLOCK_VALUES = 1 << 20


def leading(variance: Floats, negligible: float, limit: int) -> Ints:
    """Indices of the largest variances: all but a `negligible` sum, yet at most `limit`."""
    order = np.argsort(-variance, kind="stable")
    remaining = np.cumsum(variance[order][::-1])[::-1]
    return order[: min(limit, max(1, np.count_nonzero(remaining > negligible)))]


def leading_terms(expansion: Expansion, weights: Floats, negligible: float, limit: int) -> Ints:
    """The terms that move the data most, once these are multiplied by the matrix `weights`."""
    variance = np.sum((expansion.coefficients @ weights.T) ** 2, axis=1)
    kept = leading(variance * expansion.varying, negligible, limit)
    return kept[expansion.varying[kept]]


@dataclass(frozen=True, eq=False)
class Response:
    """Some terms' effect on the weighted data, along its principal directions.

    The terms are orthonormal, so a direction's squared singular value is its variance under the
    prior. Hundreds of correlated data move along far fewer directions.
    """

    bounded: Mask
    degrees: Ints
    loadings: Floats  # (terms, directions)
    directions: Floats  # (data, directions)

    @staticmethod
    def of(
        expansion: Expansion, terms: Ints, weights: Floats, negligible: float, limit: int
    ) -> "Response":
        loadings = weights @ expansion.coefficients[terms].T
        directions, singular, _ = np.linalg.svd(loadings, full_matrices=False)
        directions = directions[:, leading(singular**2, negligible, limit)]
        along = np.ascontiguousarray(loadings.T @ directions, np.float32)
        return Response(expansion.bounded, expansion.degrees[terms], along, directions)

    def __call__(self, germs: Floats) -> Floats:
        """The response as (..., directions) at germs (..., inputs), in single precision."""
        points = germs.reshape(-1, germs.shape[-1])
        response = library(germs).empty((len(points), self.loadings.shape[1]), np.float32)
        for members, values in self._basis.blocks(points, np.float32, BLOCK_VALUES):
            np.matmul(values.T, self.loadings, out=response[members])
        return response.reshape(*germs.shape[:-1], self.loadings.shape[1])

    def slopes(self, germs: Floats) -> Floats:
        """Its derivatives as (members, inputs, directions), at germs (members, inputs)."""
        derivatives, terms, by_input = self._derivatives
        values, loadings = derivatives(germs, np.float32), self.loadings[terms]
        return np.stack([values[own].T @ loadings[own] for own in by_input], axis=1)

    def gradient(self, germs: Floats, weights: Floats) -> Floats:
        """`slopes(germs)` summed over the directions with `weights`, at a fraction of the cost."""
        derivatives, terms, _ = self._derivatives
        values = derivatives(germs, np.float32) * (self.loadings @ weights.T).take(terms, axis=0)
        return values.T @ self._sums_by_input

    @cached_property
    def _basis(self) -> Basis:
        return Basis(self.bounded, self.degrees, library(self.loadings))

    @cached_property
    def _derivatives(self) -> tuple[Basis, Ints, list[slice]]:
        """Those that are not 0, the term that each comes from, and which belong to each input."""
        xp, (by, terms) = library(self.loadings), np.nonzero(self.degrees.T)
        edges = np.searchsorted(by, np.arange(self.bounded.size + 1)).tolist()
        basis = Basis(self.bounded, self.degrees[terms], xp, by)
        return basis, xp.asarray(terms), [slice(*ends) for ends in pairwise(edges)]

    @cached_property
    def _sums_by_input(self) -> Floats:
        by = np.nonzero(self.degrees.T)[0]
        return library(self.loadings).asarray(np.eye(self.bounded.size, dtype=np.float32)[by])

    def project(self, weighted: Floats) -> tuple[Floats, Floats]:
        """The response that weighted data ask for, and the misfit that no response removes."""
        target = weighted @ self.directions
        return target.astype(np.float32), squared_norm(weighted - target @ self.directions.T)


def squared_norm(vectors: Floats) -> Floats:
    """Sums of squares over the last axis."""
    return np.einsum("...i,...i->...", vectors, vectors)
