"""Full least squares on the terms that a design can tell apart."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.linalg.lapack import dpstrf

from stratcal.arrays import Floats, Ints, Mask, batches, library, solve_lower, to_host
from stratcal.errors import InputError
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.terms import total_degree_terms

MAX_LISTED_TERMS = 50_000
MAX_FITTED_TERMS = 8_000  # a Gram matrix of 0.5 GB, of which a fit holds about three
ALIAS_TOLERANCE = 1e-9
STRIP_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """`gram @ coefficients = moments`, for terms in order of degree."""

    degrees: Ints
    gram: Floats  # its lower triangle, and of the aliased terms too
    rows: Ints  # of each term in gram
    moments: Floats
    # The Cholesky factor, by degree: the block left of the diagonal, and the one on it.
    factor: list[tuple[Floats, Floats]]

    def among(self, terms: Ints) -> Floats:
        """The Gram matrices (sets, n, n) of some sets of terms (sets, n)."""
        down, across = self.rows[terms][:, :, None], self.rows[terms][:, None]
        return self.gram.take(np.maximum(down, across) * len(self.gram) + np.minimum(down, across))

    def solve(self, max_degree: int) -> Floats:
        """The fit on the terms up to a degree; the other coefficients are 0."""
        factor = self.factor[: np.unique(self.degrees.sum(axis=1)).searchsorted(max_degree + 1)]
        fit, solved = np.zeros_like(self.moments), _forward(factor, self.moments)
        fit[: len(solved)] = solved
        for left, corner in reversed(factor):
            first, end = left.shape[1], sum(left.shape)
            fit[first:end] = solve_lower(corner, fit[first:end], transposed=True)
            fit[:first] -= left.T @ fit[first:end]
        return fit


def normal_equations(
    germs: Floats, outputs: Floats, bounded: Mask, max_degree: int
) -> NormalEquations:
    """The equations of every term up to `max_degree` that the design identifies."""
    _check_size(comb(bounded.size + max_degree, max_degree), MAX_LISTED_TERMS, bounded, max_degree)
    xp, degrees = library(germs), total_degree_terms(bounded.size, max_degree)
    # Nearly half the terms vanish at every point of a sparse grid, and are cheap to find.
    seen = xp.zeros(len(degrees), bool)
    for _, values in Basis(bounded, degrees, xp).blocks(germs):
        seen |= values.any(axis=1)
    degrees = degrees[to_host(seen)]
    _check_size(size := len(degrees), MAX_FITTED_TERMS, bounded, max_degree)

    gram, moments = xp.zeros((size, size)), xp.zeros((size, outputs.shape[1]))
    for runs, values in Basis(bounded, degrees, xp).blocks(germs):
        # Most of the rest vanish at any one stretch of the grid.
        live = np.flatnonzero(values.any(axis=1))
        values = values[live]
        moments[live] += values @ outputs[runs]
        for strip in batches(live.size, live.size, gram, STRIP_VALUES):
            gram[live[strip, None], live[: strip.stop]] += values[strip] @ values[: strip.stop].T
    kept, factor = _identify(gram, degrees.sum(axis=1))
    return NormalEquations(degrees[kept], gram, xp.asarray(kept), moments[kept], factor)


def _identify(gram: Floats, degree: Ints) -> tuple[Ints, list[tuple[Floats, Floats]]]:
    """Independent terms and their Cholesky factor. Of two aliased terms the lower degree stays."""
    xp, kept, factor = library(gram), np.zeros(1, int), [(gram[:1, :0], np.sqrt(gram[:1, :1]))]
    for each in np.unique(degree)[1:]:
        new = slice(*np.searchsorted(degree, [each, each + 1]))
        overlap = _forward(factor, gram[new, kept].T).T
        remainder = overlap @ overlap.T
        # CuPy has no pivoted Cholesky. The transpose is in LAPACK's order, so nothing is copied.
        remainder = to_host(np.subtract(gram[new, new], remainder, out=remainder))
        tolerance = ALIAS_TOLERANCE * float(gram[new, new].diagonal().max())
        if remainder.diagonal().max() <= tolerance:
            continue
        upper, pivots, rank, _ = dpstrf(remainder.T, tol=tolerance, overwrite_a=1)
        chosen = pivots[:rank] - 1
        factor.append((overlap[chosen], xp.asarray(np.ascontiguousarray(upper.T[:rank, :rank]))))
        kept = np.concatenate([kept, new.start + chosen])
    return kept, factor


def _forward(factor: list[tuple[Floats, Floats]], right: Floats) -> Floats:
    """Solves with a lower triangle in blocks, as far as they go."""
    solved = right[:0]
    for left, corner in factor:
        own = right[len(solved) : len(solved) + len(corner)]
        solved = np.vstack([solved, solve_lower(corner, own - left @ solved)])
    return solved


def _check_size(terms: int, limit: int, bounded: Mask, max_degree: int) -> None:
    if terms > limit:
        raise InputError(
            f"a full surrogate of degree {max_degree} in {bounded.size} parameters has {terms:,} "
            "terms, too many to fit in memory; lower the degree, keep fewer parameters "
            "or use the sparse fit"
        )
