"""Which terms each output needs, found in rounds.

A round scores every candidate against the residuals of many outputs in one matrix product, ranks
the terms by their prior variance and fits the leading ones by ridge regression.
"""

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.methods.surrogate.candidates import TermPrior
from stratcal.methods.surrogate.ridge import Ridge

MAX_TERMS = 300
FIRST_TERMS = 100
MIN_ROUNDS, MAX_ROUNDS = 3, 10
PROGRESS = 0.9  # an output goes on while each round cuts its held-out mean square to this share
WORTHWHILE = 0.05  # the least prior variance of a term, over the variance of its estimate


class TermSearch:
    """The rounds, on a design matrix (candidates, runs) whose first `runs` are not held out."""

    def __init__(self, values: Floats, degrees: Ints, runs: int) -> None:
        self.values, self.held, self.runs = values[:, :runs], values[:, runs:], runs
        self.power = np.einsum("tr,tr->t", self.values, self.values) / runs + 1e-6
        self.prior = TermPrior(degrees)
        most = min(MAX_TERMS, len(degrees), runs * 2 // 3)
        self.sizes = np.unique(np.geomspace(1, most, 9).round().astype(int))

    def __call__(self, scores: Floats) -> tuple[list[Ridge], Floats]:
        """For each row of `scores`, its best ranking and the held-out mean square at each size."""
        likeliest = np.arange(min(FIRST_TERMS, self.sizes[-1]))
        best = [Ridge(likeliest, 1e-3 * likeliest**2 + 1e-6)] * len(scores)
        least = np.full((len(scores), self.sizes.size), np.inf)
        running, ridges = np.arange(len(scores)), best.copy()
        for done in range(1, MAX_ROUNDS + 1):
            fitted, squares = self._fit(ridges, scores[running])
            ratio = squares.min(axis=1) / (least[running].min(axis=1) + 1e-9)
            for row in np.flatnonzero(ratio < 1):
                best[running[row]], least[running[row]] = ridges[row], squares[row]
            going = np.flatnonzero((ratio < PROGRESS) | (done < MIN_ROUNDS))
            if not going.size:
                break
            running = running[going]
            ridges = self._rank([ridges[row] for row in going], fitted[going], scores[running])
        return best, least

    def forecast(self, ridge: Ridge, scores: Floats) -> Floats:
        """One output at the held-out runs, from a fit on the others."""
        return ridge.fit(self.values, scores[: self.runs]) @ self.held[ridge.terms]

    def _fit(self, ridges: list[Ridge], scores: Floats) -> tuple[Floats, Floats]:
        fitted = np.zeros((len(scores), len(self.values)), np.float32)
        squares = np.empty((len(scores), self.sizes.size))
        for row, ridge in enumerate(ridges):
            fits = ridge.solve(self.values, scores[row, : self.runs], self.sizes).astype(np.float32)
            misses = fits.T @ self.held[ridge.terms] - scores[row, self.runs :]
            fitted[row, ridge.terms], squares[row] = fits[:, -1], np.mean(misses**2, axis=1)
        return fitted, squares

    def _rank(self, ridges: list[Ridge], fitted: Floats, scores: Floats) -> list[Ridge]:
        used = fitted.any(axis=0)
        residuals = scores[:, : self.runs] - fitted[:, used] @ self.values[used]
        spent = [np.sum(self.runs / (self.runs + ridge.penalties)) for ridge in ridges]
        freedom = self.runs - np.array(spent, np.float32)[:, None]
        noise = np.sum(residuals**2, axis=1, keepdims=True) / freedom + 1e-10
        estimates = fitted + residuals @ self.values.T / (freedom * self.power)
        variances = self.prior.variances(fitted, estimates, noise / freedom)
        variances[:, 0] = np.maximum(1, 2 * variances.max(axis=1))  # the constant leads
        ranked = []
        for penalties, runs in zip(noise / variances, freedom[:, 0], strict=True):
            terms = np.flatnonzero(penalties * WORTHWHILE < runs)
            terms = terms[np.argsort(penalties[terms], kind="stable")[: self.sizes[-1]]]
            ranked.append(Ridge(terms, penalties[terms]))
        return ranked
