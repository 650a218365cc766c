"""Ridge regression of one output on a ranked list of terms."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from stratcal.arrays import Floats, Ints

ROUNDING = 1e-5  # of the single-precision Gram matrix, relative to its diagonal


@dataclass(frozen=True, eq=False)
class Ridge:
    """Terms, the likeliest first, and their penalties: noise variance over prior variance."""

    terms: Ints
    penalties: Floats

    def leading(self, size: int) -> "Ridge":
        """The same regression on the first few terms."""
        return Ridge(self.terms[:size], self.penalties[:size])

    def fit(self, values: Floats, scores: Floats) -> Floats:
        """The coefficients of the fit on all the terms."""
        return self.solve(values, scores, np.array([self.terms.size]))[:, 0]

    def solve(self, values: Floats, scores: Floats, sizes: Ints) -> Floats:
        """Coefficients (terms, sizes) of the fits on the leading terms, from one factorisation.

        `values` (candidates, runs) is the design matrix, and `scores` (runs,) the output.
        """
        basis = values[self.terms]
        gram = (basis @ basis.T).astype(np.float64)
        gram[np.diag_indices_from(gram)] += self.penalties + ROUNDING * gram.diagonal()
        lower = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        return nested_fits(lower, basis @ scores, sizes)


def nested_fits(lower: Floats, moments: Floats, sizes: Ints) -> Floats:
    """Solutions (terms, sizes) of the leading normal equations, given their Cholesky factor."""
    rotated = solve_triangular(lower, moments, lower=True, check_finite=False)
    leading = np.arange(moments.size)[:, None] < sizes
    return solve_triangular(
        lower, rotated[:, None] * leading, lower=True, trans="T", check_finite=False
    )
