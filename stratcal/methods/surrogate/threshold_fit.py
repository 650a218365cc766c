"""The procedure of Patani et al. (2021): full least squares, then a threshold on variance."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import cholesky

from stratcal.arrays import Floats, Mask
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.expansion import Expansion, Trials, standardise, variance_shares
from stratcal.methods.surrogate.least_squares import NormalEquations, normal_equations
from stratcal.methods.surrogate.ridge import nested_fits

# Each output's refit costs the cube of its size.
MAX_REFITTED_TERMS = 800


def fit_thresholded(
    germs: Floats,
    outputs: Floats,
    bounded: Mask,
    max_degree: int,
    thresholds: Sequence[float],
    control_germs: Floats,
    control_outputs: Floats,
) -> tuple[Expansion, Trials]:
    """For each output, the trial with the least error on the control runs.

    The trials are the full fits of each degree, then the highest one reduced to the terms whose
    share of the variance exceeds each threshold.
    """
    scores, mean, spread = standardise(outputs)
    equations = normal_equations(germs, scores, bounded, max_degree)
    control_basis = Basis(bounded, equations.degrees)(control_germs).T
    best, least = np.zeros_like(equations.moments), np.full(mean.size, np.inf)
    terms, rmse = [], []
    for fit in _trial_fits(equations, max_degree, thresholds):
        coefficients = fit * spread
        coefficients[0] += mean
        error = np.sqrt(np.mean((control_basis @ coefficients - control_outputs) ** 2, axis=0))
        better = error < least
        best[:, better], least[better] = coefficients[:, better], error[better]
        terms.append(1 + np.count_nonzero(coefficients[1:], axis=0))
        rmse.append(error)
    trials = Trials(
        degree=np.array([*range(1, max_degree + 1), *[max_degree] * len(thresholds)]),
        threshold=np.array([*[0.0] * max_degree, *thresholds]),
        terms=np.array(terms),
        rmse=np.array(rmse),
    )
    return Expansion(bounded, equations.degrees, best).select(slice(None)), trials


def _trial_fits(
    equations: NormalEquations, max_degree: int, thresholds: Sequence[float]
) -> Iterator[Floats]:
    for degree in range(1, max_degree + 1):
        full = equations.solve(degree)
        yield full
    if len(thresholds):
        yield from _reduce(equations, full, np.array(thresholds))


def _reduce(equations: NormalEquations, full: Floats, thresholds: Floats) -> Floats:
    """Coefficients as (threshold, terms, outputs): refitted, or truncated if they are too many."""
    shares = np.vstack([np.full(full.shape[1], np.inf), variance_shares(full[1:])])
    kept = shares > thresholds[:, None, None]
    reduced = full * kept
    for output, sizes in enumerate(kept.sum(axis=1).T):
        refitted = np.flatnonzero(sizes <= MAX_REFITTED_TERMS)
        # The kept sets are nested, so one factorisation serves every threshold.
        order = np.argsort(-shares[:, output], kind="stable")[: sizes[refitted].max(initial=1)]
        lower = cholesky(equations.gram[np.ix_(order, order)], lower=True, check_finite=False)
        fits = nested_fits(lower, equations.moments[order, output], sizes[refitted])
        reduced[refitted, order[:, None], output] = fits
    return reduced
