"""Sets of polynomial terms, each term a row of degrees with one column per input."""

import numpy as np

from stratcal.arrays import Floats, Ints


def total_degree_terms(inputs: int, max_degree: int) -> Ints:
    """Every term up to a total degree, the constant first and the rest by degree."""
    return cheapest_terms(np.ones(inputs), max_degree, limit=None)


def cheapest_terms(cost: Floats, max_degree: int, limit: int | None) -> Ints:
    """The `limit` terms with the least `degrees @ cost`, in order of cost, which must be positive.

    A term costs more than its factors, so only the survivors of one degree need be raised to the
    next, and the millions of others are never listed.
    """
    inputs = cost.size
    terms = np.zeros((1, inputs), np.int16)
    for degree in range(max_degree):
        parents = terms[terms.sum(axis=1) == degree]
        # Raising no input before a parent's last one reaches each term exactly once.
        last = np.max((parents > 0) * np.arange(inputs), axis=1)
        parent, raised = np.nonzero(np.arange(inputs) >= last[:, None])
        cheapest = np.argsort((parents @ cost)[parent] + cost[raised], kind="stable")[:limit]
        children = parents[parent[cheapest]]
        children[np.arange(cheapest.size), raised[cheapest]] += 1
        terms = np.vstack([terms, children])
        terms = terms[np.argsort(terms @ cost, kind="stable")[:limit]]
    return terms
