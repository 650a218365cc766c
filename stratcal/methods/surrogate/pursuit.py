"""Forward selection of terms for each output, scored on held-out runs as it goes."""

import numpy as np
from numba import njit

from stratcal.arrays import Floats, Ints

# In single precision, less than this share of a term outside the span of the others is rounding.
INDEPENDENT = 1e-3
PATIENCE = 20


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def pursue(gram: Floats, moments: Floats, bonus: Floats, steps: int) -> tuple[Ints, Floats]:
    """Each output's terms in order of entry, and its held-out sum of squares after each.

    `gram` (terms, terms + held-out runs) is the Gram matrix of the training runs followed by the
    terms' held-out values; `moments` (outputs, the same) is the outputs' products with the terms
    followed by their held-out values. One Gram-Schmidt update then serves both parts.
    Term 0 enters first; then the one with the most gain times `bonus` (outputs, terms).
    A path that has stopped improving ends in -1 and repeats its last error.
    """
    terms, width = gram.shape
    order = np.full((len(moments), steps), -1)
    errors = np.zeros((len(moments), steps))
    directions = np.empty((steps, width), np.float32)
    size = np.diag(gram[:, :terms]).copy()
    for output in range(len(moments)):
        residual, free = moments[output].copy(), size.copy()
        term, best_step = 0, 0
        for step in range(steps):
            direction = directions[step]
            _orthonormalise(direction, gram[term], directions[:step], term)
            weight = residual[term] / direction[term]
            for i in range(width):
                residual[i] -= weight * direction[i]
            for i in range(terms):
                free[i] -= direction[i] * direction[i]
            order[output, step] = term
            errors[output, step:] = np.sum(residual[terms:] ** 2)
            if errors[output, step] < errors[output, best_step]:
                best_step = step
            term = _best_term(residual, free, size, bonus[output])
            if term < 0 or step > 1.3 * best_step + PATIENCE:
                break
    return order, errors


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _orthonormalise(direction: Floats, column: Floats, earlier: Floats, term: int) -> None:
    for i in range(direction.size):
        direction[i] = column[i]
    for step in range(len(earlier)):
        other = earlier[step]
        overlap = other[term]
        for i in range(direction.size):
            direction[i] -= overlap * other[i]
    scale = np.float32(1) / np.sqrt(direction[term])
    for i in range(direction.size):
        direction[i] *= scale


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _best_term(residual: Floats, free: Floats, size: Floats, bonus: Floats) -> int:
    best, most = -1, np.float32(0)
    for i in range(free.size):
        gain = residual[i] * residual[i] * bonus[i]
        if gain > most * free[i] and free[i] > INDEPENDENT * size[i]:
            best, most = i, gain / free[i]
    return best
