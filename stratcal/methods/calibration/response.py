"""A surrogate of the data, cut down to what a weighted misfit can feel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.expansion import Expansion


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

    @cached_property
    def _basis(self) -> Basis:
        return Basis(self.bounded, self.degrees)

    def __call__(self, germs: Floats) -> Floats:
        """The response as (..., directions) at germs (..., inputs), in single precision."""
        values = self._basis(germs.reshape(-1, germs.shape[-1]), np.float32)
        return (values.T @ self.loadings).reshape(*germs.shape[:-1], self.loadings.shape[1])

    def project(self, weighted: Floats) -> tuple[Floats, Floats]:
        """The response that weighted data ask for, and the misfit that no response removes."""
        target = weighted @ self.directions
        return target.astype(np.float32), squared_norm(weighted - target @ self.directions.T)


def squared_norm(vectors: Floats) -> Floats:
    """Sums of squares over the last axis."""
    return np.einsum("...i,...i->...", vectors, vectors)
