"""Ridge regressions of many outputs, each on its own ranked list of terms."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, batches, library, solve_lower

ROUNDING = 1e-5  # of the single-precision Gram matrix, relative to its diagonal


@dataclass(frozen=True, eq=False)
class Ridges:
    """Terms, the likeliest first, and their penalties: noise variance over prior variance."""

    terms: Ints  # (outputs, most)
    penalties: Floats  # (outputs, most)

    def solve(self, values: Floats, scores: Floats, sizes: Ints) -> tuple[Floats, Floats]:
        """Each output's fits on its leading terms, for `sizes` (outputs, fits) on the host.

        `values` (candidates, runs) is the design matrix, and `scores` (outputs, fewer runs) are
        fitted. Gives coefficients (outputs, fits, most) and forecasts (outputs, fits, other runs).
        """
        xp, (outputs, most), runs = library(values), self.terms.shape, scores.shape[1]
        fits = xp.zeros((*sizes.shape, most))
        forecasts = xp.empty((*sizes.shape, values.shape[1] - runs), np.float32)
        for rows in batches(outputs, most * values.shape[1], values):
            width = int(sizes[rows].max())
            basis, diagonal = values.take(self.terms[rows, :width], axis=0), xp.arange(width)
            seen = basis[..., :runs]
            gram = (seen @ seen.mT).astype(np.float64)
            raised = (1 + ROUNDING) * gram[:, diagonal, diagonal] + self.penalties[rows, :width]
            gram[:, diagonal, diagonal] = raised
            found = nested_fits(gram, seen @ scores[rows, :, None], xp.asarray(sizes[rows])).mT
            fits[rows, :, :width] = found
            forecasts[rows] = found.astype(np.float32) @ basis[..., runs:]
        return fits, forecasts


def nested_fits(gram: Floats, moments: Floats, sizes: Ints) -> Floats:
    """Solves the leading parts of normal equations, with one factorisation for all their `sizes`.

    From (systems, n, n), (systems, n, 1) and (systems, fits), gives (systems, n, fits).
    """
    lower = np.linalg.cholesky(gram.mT)  # symmetric, and LAPACK reads it faster this way round
    leading = library(gram).arange(gram.shape[1])[:, None] < sizes[:, None]
    return solve_lower(lower, solve_lower(lower, moments) * leading, transposed=True)
