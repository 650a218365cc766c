"""The default fit: few terms for each output, chosen by cross-validation."""

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.errors import InputError
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.expansion import Expansion, Trials, standardise
from stratcal.methods.surrogate.pursuit import pursue
from stratcal.methods.surrogate.shortlist import candidate_terms, shortlist

FOLDS = 5
MAX_TERMS = 300


def fit_sparse(
    germs: Floats, outputs: Floats, bounded: Mask, max_degree: int
) -> tuple[Expansion, Trials]:
    """The expansion, and the cross-validation error at a few sizes along the way."""
    runs = len(germs)
    if runs < FOLDS:
        raise InputError(f"{runs} runs are too few to fit a surrogate; give at least {FOLDS}")
    scores, mean, spread = standardise(outputs)
    degrees = candidate_terms(germs, scores, bounded, max_degree)
    values = Basis(bounded, degrees)(germs, np.float32)
    steps = min(MAX_TERMS, len(degrees), runs // 2)
    single = scores.astype(np.float32)
    paths, squares = [], np.zeros((mean.size, steps))
    for held in np.array_split(np.arange(runs), FOLDS):
        train = np.delete(np.arange(runs), held)
        listed = shortlist(values[:, train], single[train], degrees.sum(axis=1))
        basis = Basis(bounded, degrees[listed])(germs)
        gram, moments = basis[:, train] @ basis[:, train].T, basis[:, train] @ scores[train]
        order, errors = pursue(
            np.ascontiguousarray(np.hstack([gram, basis[:, held]]), np.float32),
            np.ascontiguousarray(np.vstack([moments, scores[held]]).T, np.float32),
            np.ones((mean.size, listed.size), np.float32),
            steps,
        )
        squares += errors
        paths.append((listed, gram, moments, order))
    coefficients = np.zeros((len(degrees), mean.size))
    for output, last in enumerate(squares.argmin(axis=1)):
        for listed, gram, moments, order in paths:
            used = order[output, : last + 1]
            used = used[used >= 0]
            fit = np.linalg.solve(gram[np.ix_(used, used)], moments[used, output])
            coefficients[listed[used], output] += fit / FOLDS
    coefficients *= spread
    coefficients[0] += mean
    sizes = np.unique(np.geomspace(1, steps, 10).round().astype(int))
    trials = Trials(
        degree=np.full(sizes.size, max_degree),
        threshold=np.zeros(sizes.size),
        terms=np.repeat(sizes[:, None], mean.size, axis=1),
        rmse=np.sqrt(squares[:, sizes - 1].T / runs) * spread,
    )
    return Expansion(bounded, degrees, coefficients).select(slice(None)), trials
