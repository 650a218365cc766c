"""The procedure of Patani et al. (2021): full least squares, then a threshold on variance."""

from collections.abc import Iterator, Sequence

import numpy as np

from stratcal.arrays import Floats, Mask, batches, library, to_host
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
    control_basis = Basis(bounded, equations.degrees, library(germs))(control_germs).T
    best, least = np.zeros_like(equations.moments), np.full_like(spread, np.inf)
    terms, rmse = [], []
    for fit in _trial_fits(equations, max_degree, thresholds):
        coefficients = fit * spread
        coefficients[0] += mean
        error = np.sqrt(np.mean((control_basis @ coefficients - control_outputs) ** 2, axis=0))
        better = error < least
        best, least = np.where(better, coefficients, best), np.where(better, error, least)
        terms.append(1 + np.count_nonzero(coefficients[1:], axis=0))
        rmse.append(error)
    trials = Trials(
        degree=np.array([*range(1, max_degree + 1), *[max_degree] * len(thresholds)]),
        threshold=np.array([*[0.0] * max_degree, *thresholds]),
        terms=np.stack(terms),
        rmse=np.stack(rmse),
    )
    return Expansion(bounded, equations.degrees, best).select(slice(None)), trials


def _trial_fits(
    equations: NormalEquations, max_degree: int, thresholds: Sequence[float]
) -> Iterator[Floats]:
    for degree in range(1, max_degree + 1):
        full = equations.solve(degree)
        yield full
    if len(thresholds):
        yield from _reduce(equations, full, library(full).asarray(np.array(thresholds)))


def _reduce(equations: NormalEquations, full: Floats, thresholds: Floats) -> Floats:
    """Coefficients as (threshold, terms, outputs): refitted, or truncated if they are too many."""
    shares = np.vstack([np.full_like(full[0], np.inf), variance_shares(full[1:])])
    kept = shares > thresholds[:, None, None]
    reduced, sizes = full * kept, kept.sum(axis=1).T
    refitted = sizes <= MAX_REFITTED_TERMS
    widths = to_host(np.max(sizes * refitted, axis=1))
    # The kept sets are nested, so one factorisation serves every threshold.
    order, outputs = np.argsort(-shares.T, axis=1), library(full).arange(len(sizes))[:, None]
    for rows in batches(len(sizes), 2 * MAX_REFITTED_TERMS**2, full):
        terms, output = order[rows, : widths[rows].max(initial=1)], outputs[rows]
        moments = equations.moments[terms, output][..., None]
        fits = nested_fits(equations.among(terms), moments, sizes[rows]).transpose(2, 0, 1)
        truncated = reduced[:, terms, output]
        reduced[:, terms, output] = np.where(refitted[rows].T[..., None], fits, truncated)
    return reduced
