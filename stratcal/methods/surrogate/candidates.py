"""The terms that a sparse fit may use, and how large each is likely to be in each output."""

from typing import Any

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, library, to_host
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.terms import cheapest_terms

MAX_CANDIDATES = 11_000
HEREDITY = 0.7  # the power of its inputs' importance to which a term's variance is proportional
TAIL = 3.0  # degrees of freedom of the coefficients' Student prior; fewer is sparser


def candidate_terms(germs: Floats, scores: Floats, bounded: Mask, max_degree: int) -> Ints:
    """All terms up to `max_degree` or, if those are too many, the likeliest; the likeliest first.

    These are of low degree, in inputs with strong effects of their own on some of the outputs.
    """
    alone = np.eye(bounded.size, dtype=np.int16)
    linear, square = (Basis(bounded, alone * n, library(germs))(germs) @ scores for n in (1, 2))
    strength = to_host(np.sqrt(np.mean((linear**2 + square**2) ** 2, axis=1))) + len(germs)
    return cheapest_terms(1 + 0.25 * np.log(strength.max() / strength), max_degree, MAX_CANDIDATES)


class TermPrior:
    """Empirical Bayes for the coefficients, so that noise is not mistaken for a rare term.

    Terms of one shape (degree and number of inputs) share a scale, and a term in inputs that matter
    is larger than one in inputs that do not. A term's own evidence can overrule both.
    """

    def __init__(self, degrees: Ints, xp: Any) -> None:
        labels = degrees.sum(axis=1) * (degrees.shape[1] + 1) + np.count_nonzero(degrees, axis=1)
        distinct, shape = np.unique(labels, return_inverse=True)
        self.involved, self.shape = xp.asarray(degrees > 0, np.float32), xp.asarray(shape)
        self.members = xp.eye(distinct.size, dtype=np.float32)[self.shape]

    def variances(self, fitted: Floats, estimates: Floats, noise: Floats) -> Floats:
        """Each coefficient's prior variance; all arrays but `noise` are (outputs, terms).

        `fitted` is the last fit. `estimates` are unshrunk, with variance `noise` (outputs, 1).
        """
        importance = fitted**2 @ self.involved + noise
        importance /= importance.mean(axis=1, keepdims=True)
        heredity = np.exp(HEREDITY * np.log(importance) @ self.involved.T) + 1e-12
        squares = estimates**2
        typical = heredity * self._scales(heredity, squares - noise, noise).take(self.shape, axis=1)
        variance = typical
        for _ in range(3):  # expectation-maximisation
            trust = variance / (variance + noise)
            variance = (TAIL * typical + trust * (trust * squares + noise)) / (TAIL + 1)
        return variance

    def _scales(self, heredity: Floats, excess: Floats, noise: Floats) -> Floats:
        """The slope of `excess` on `heredity` by shape, but at least half its standard error."""
        mean = heredity @ (self.members / self.members.sum(axis=0))
        # The likeliest terms say most, but a few of them must not decide for all.
        weight = heredity / (1 + 0.2 * heredity / mean.take(self.shape, axis=1)) ** 2
        floor = noise * np.sqrt(0.5 * weight**2 @ self.members)
        evidence = np.maximum((weight * excess) @ self.members, floor)
        return evidence / ((weight * heredity) @ self.members)
