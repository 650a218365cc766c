"""Which terms each output needs, found in rounds.

A round scores every candidate against the residuals of many outputs in one matrix product, ranks
the terms by their prior variance and fits the leading ones by ridge regression.
"""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, batches, library, to_host
from stratcal.methods.surrogate.candidates import TermPrior
from stratcal.methods.surrogate.ridge import Ridges

MAX_TERMS = 300
FIRST_TERMS = 100
MIN_ROUNDS, MAX_ROUNDS = 3, 10
PROGRESS = 0.9  # an output goes on while each round cuts its held-out mean square to this share
WORTHWHILE = 0.05  # the least prior variance of a term, over the variance of its estimate
PROHIBITIVE = 2.0**60  # finite, since such terms pad a batch of factorisations


@dataclass(frozen=True, eq=False)
class Found:
    """All have a row for each output."""

    terms: Ints
    coefficients: Floats  # of those terms, from all runs
    sizes: Ints  # that were tried
    squares: Floats  # the held-out mean square at each size
    forecasts: Floats  # at the held-out runs, from the others


class TermSearch:
    """The rounds, on a design matrix (candidates, runs) whose first `runs` are not held out."""

    def __init__(self, values: Floats, degrees: Ints, runs: int) -> None:
        self.values, self.seen, self.runs, self.xp = values, values[:, :runs], runs, library(values)
        self.power = (self.seen[:, None] @ self.seen[..., None])[:, 0, 0] / runs + 1e-6
        self.prior = TermPrior(degrees, self.xp)
        self.most = min(MAX_TERMS, len(degrees), runs * 2 // 3)
        self.sizes = np.unique(np.geomspace(1, self.most, 9).round().astype(int))

    def __call__(self, scores: Floats) -> Found:
        """The host steers, by each round's held-out errors; all that is large stays where it is."""
        xp, outputs = self.xp, len(scores)
        likeliest = xp.zeros((outputs, 1), int) + xp.arange(self.most)
        ridges = Ridges(likeliest, 1e-3 * likeliest**2 + 1e-6)
        best = Ridges(ridges.terms.copy(), ridges.penalties.copy())
        running, counts = np.arange(outputs), np.full(outputs, min(FIRST_TERMS, self.most))
        least = np.full((outputs, self.sizes.size), np.inf)
        best_sizes = np.ones(least.shape, int)
        best_forecasts = xp.zeros((outputs, scores.shape[1] - self.runs), np.float32)
        for done in range(1, MAX_ROUNDS + 1):
            own, sizes = scores[running], np.minimum(self.sizes, counts[:, None])
            fits, forecasts = ridges.solve(self.values, own[:, : self.runs], sizes)
            squares = to_host(np.mean((forecasts - own[:, None, self.runs :]) ** 2, axis=2))
            ratio = squares.min(axis=1) / (least[running].min(axis=1) + 1e-9)
            better = np.flatnonzero(ratio < 1)
            at = running[better]
            best.terms[at], best.penalties[at] = ridges.terms[better], ridges.penalties[better]
            least[at], best_sizes[at] = squares[better], sizes[better]
            best_forecasts[at] = forecasts[better, squares[better].argmin(axis=1)]
            going = np.flatnonzero((ratio < PROGRESS) | (done < MIN_ROUNDS))
            if not going.size:
                break
            running, ridges = running[going], Ridges(ridges.terms[going], ridges.penalties[going])
            ridges = self._rank(ridges, fits[going, -1], own[going, : self.runs])
            counts = to_host(np.sum(ridges.penalties < PROHIBITIVE, axis=1))
        chosen = np.take_along_axis(best_sizes, least.argmin(axis=1)[:, None], axis=1)
        coefficients = best.solve(self.values, scores, chosen)[0][:, 0]
        return Found(best.terms, coefficients, best_sizes, least, best_forecasts)

    def _rank(self, ridges: Ridges, coefficients: Floats, scores: Floats) -> Ridges:
        """Anew, after a fit. Terms that are not worth fitting get a prohibitive penalty."""
        xp = self.xp
        fitted = xp.zeros((len(scores), len(self.values)), np.float32)
        np.put_along_axis(fitted, ridges.terms, coefficients, axis=1)
        used = np.flatnonzero(fitted.any(axis=0))
        residuals = scores - fitted.take(used, axis=1) @ self.seen[used]
        spent = (coefficients != 0) * self.runs / (self.runs + ridges.penalties)
        freedom = (self.runs - spent.sum(axis=1, keepdims=True)).astype(np.float32)
        noise = np.sum(residuals**2, axis=1, keepdims=True) / freedom + 1e-10
        estimates = fitted + residuals @ self.seen.T / (freedom * self.power)
        penalties = np.zeros_like(fitted)
        for rows in batches(len(fitted), len(self.values), fitted, on_cpu=1 << 17):
            variances = self.prior.variances(fitted[rows], estimates[rows], (noise / freedom)[rows])
            variances[:, 0] = np.maximum(2 * variances.max(axis=1), 1)  # the constant leads
            penalties[rows] = noise[rows] / variances
        terms = np.argpartition(penalties, self.most - 1, axis=1)[:, : self.most]
        penalties = np.take_along_axis(penalties, terms, axis=1)
        order = np.argsort(penalties, axis=1, kind="stable")
        terms, penalties = (np.take_along_axis(each, order, axis=1) for each in (terms, penalties))
        return Ridges(terms, np.where(penalties * WORTHWHILE < freedom, penalties, PROHIBITIVE))
