"""From all possible terms to the few that any output could use."""

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.terms import cheapest_terms

MAX_CANDIDATES = 11_000
MAX_SHORTLIST = 1_000
ROUNDS = (0.1, 0.35, 1.0)  # the share of the shortlist that is filled after each


def candidate_terms(germs: Floats, scores: Floats, bounded: Mask, max_degree: int) -> Ints:
    """All terms up to `max_degree` or, if those are too many, the likeliest to matter.

    Terms of low degree in inputs with strong effects of their own are the likeliest.
    """
    alone = np.eye(bounded.size, dtype=np.int16)
    effect = sum((Basis(bounded, alone * degree)(germs) @ scores) ** 2 for degree in (1, 2))
    strength = np.sqrt(np.mean(np.square(effect), axis=1)) + len(germs)
    return cheapest_terms(1 + 0.25 * np.log(strength.max() / strength), max_degree, MAX_CANDIDATES)


def shortlist(values: Floats, scores: Floats, degree: Ints) -> Ints:
    """Rows of `values` (candidates, runs) that explain some of `scores` (runs, outputs).

    All outputs share each round's residuals and one product with the design matrix.
    """
    runs = len(scores)
    if len(values) <= MAX_SHORTLIST:
        return np.arange(len(values))
    chosen = np.flatnonzero(degree <= 1)
    size = np.einsum("tr,tr->t", values, values)
    for share in ROUNDS:
        residuals = _residuals(values[chosen], scores)
        residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-6)
        evidence = np.square(values @ residuals)
        # Fourth powers, so that a term vital to a few outputs is not lost in the others' noise.
        merit = np.einsum("to,to->t", evidence, evidence) / np.maximum(size, 1e-6) ** 2
        merit[chosen] = -1
        count = max(0, int(share * min(MAX_SHORTLIST, runs)) - chosen.size)
        chosen = np.concatenate([chosen, np.argsort(-merit, kind="stable")[:count]])
    return chosen


def _residuals(values: Floats, scores: Floats) -> Floats:
    gram = (values @ values.T).astype(np.float64)
    gram[np.diag_indices_from(gram)] *= 1.001
    gram[np.diag_indices_from(gram)] += 1e-3
    return scores - values.T @ np.linalg.solve(gram, values @ scores).astype(np.float32)
