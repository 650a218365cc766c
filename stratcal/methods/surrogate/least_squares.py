"""Full least squares on the terms that a design can tell apart."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpstrf

from stratcal.arrays import Floats, Ints, Mask
from stratcal.errors import InputError
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.terms import total_degree_terms

MAX_LISTED_TERMS = 50_000
MAX_FITTED_TERMS = 8_000  # a Gram matrix of 0.5 GB, of which a fit holds about four
ALIAS_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """`gram @ coefficients = moments`, for terms in order of degree."""

    degrees: Ints
    gram: Floats
    lower: Floats  # the Cholesky factor of gram
    moments: Floats

    def solve(self, max_degree: int) -> Floats:
        """The fit on the terms up to a degree; the other coefficients are 0."""
        size = np.count_nonzero(self.degrees.sum(axis=1) <= max_degree)
        coefficients = np.zeros_like(self.moments)
        coefficients[:size] = cho_solve((self.lower[:size, :size], True), self.moments[:size])
        return coefficients


def normal_equations(
    germs: Floats, outputs: Floats, bounded: Mask, max_degree: int
) -> NormalEquations:
    """The equations of every term up to `max_degree` that the design identifies."""
    _check_size(comb(bounded.size + max_degree, max_degree), MAX_LISTED_TERMS, bounded, max_degree)
    degrees = total_degree_terms(bounded.size, max_degree)
    # Nearly half the terms vanish at every point of a sparse grid, and are cheap to find.
    seen = np.zeros(len(degrees), bool)
    for _, values in Basis(bounded, degrees).blocks(germs):
        seen |= values.any(axis=1)
    degrees = degrees[seen]
    _check_size(len(degrees), MAX_FITTED_TERMS, bounded, max_degree)

    gram = np.zeros((len(degrees), len(degrees)), order="F")
    moments = np.zeros((len(degrees), outputs.shape[1]))
    for runs, values in Basis(bounded, degrees).blocks(germs):
        gram = dsyrk(1.0, values.T, beta=1.0, c=gram, trans=1, lower=1, overwrite_c=1)
        moments += values @ outputs[runs]
    gram += np.tril(gram, -1).T
    kept, lower = _identify(gram.T, degrees.sum(axis=1))
    return NormalEquations(degrees[kept], gram.T[np.ix_(kept, kept)], lower, moments[kept])


def _identify(gram: Floats, degree: Ints) -> tuple[Ints, Floats]:
    """Independent terms and their Cholesky factor. Of two aliased terms the lower degree stays."""
    kept, lower = np.zeros(1, int), np.sqrt(gram[:1, :1])
    for each in np.unique(degree)[1:]:
        new = np.flatnonzero(degree == each)
        overlap = solve_triangular(lower, gram[np.ix_(kept, new)], lower=True)
        remainder = gram[np.ix_(new, new)]
        tolerance = ALIAS_TOLERANCE * remainder.diagonal().max()
        remainder -= overlap.T @ overlap
        if remainder.diagonal().max() <= tolerance:
            continue
        factor, pivots, rank, _ = dpstrf(remainder.T, tol=tolerance, lower=1, overwrite_a=1)
        chosen, size = pivots[:rank] - 1, kept.size
        lower = np.pad(lower, (0, rank))
        lower[size:, :size] = overlap[:, chosen].T
        lower[size:, size:] = np.tril(factor[:rank, :rank])
        kept = np.concatenate([kept, new[chosen]])
    return kept, lower


def _check_size(terms: int, limit: int, bounded: Mask, max_degree: int) -> None:
    if terms > limit:
        raise InputError(
            f"a full surrogate of degree {max_degree} in {bounded.size} parameters has {terms:,} "
            "terms, too many to fit in memory; lower the degree, keep fewer parameters "
            "or use the sparse fit"
        )
