"""The default fit: few terms for each output, shrunk as far as the noise demands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, library, to_host
from stratcal.errors import InputError
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.candidates import candidate_terms
from stratcal.methods.surrogate.expansion import Expansion, Trials, standardise
from stratcal.methods.surrogate.term_search import Found, TermSearch

HOLD_ONE_IN = 5
OUTPUTS_IN_A_PART = 64
COMPANION_TERMS = 250


def fit_sparse(
    germs: Floats, outputs: Floats, bounded: Mask, max_degree: int, screened: Floats | None = None
) -> tuple[Expansion, Trials]:
    """The expansion, and the held-out error against the number of terms.

    One run in five is held out of the search to choose each output's terms, and so its degree;
    their coefficients then come from all runs. `screened` (runs, others) are the germs of
    parameters that vary in the runs but not in the expansion. Giving them lessens the noise.
    """
    fit = SparseFit.of(germs, outputs, bounded, max_degree, screened)
    return fit.joined([fit.search(part) for part in range(fit.parts)])


@dataclass(frozen=True, eq=False)
class SparseFit:
    """The same fit in three steps, so that ranks can share the parts of its search."""

    bounded: Mask
    max_degree: int
    degrees: Ints  # of the candidates
    germs: Floats  # with the held-out runs last
    scores: Floats  # (varying outputs, runs)
    mean: Floats
    spread: Floats
    removed: Floats  # each output's mean square score that the screened-out parameters explain

    @staticmethod
    def of(
        germs: Floats, outputs: Floats, bounded: Mask, max_degree: int, screened: Floats | None
    ) -> "SparseFit":
        runs = len(germs)
        if runs < HOLD_ONE_IN:
            raise InputError(f"{runs} runs cannot fit a surrogate; give at least {HOLD_ONE_IN}")
        scores, mean, spread = standardise(outputs)
        degrees = candidate_terms(germs, scores, bounded, max_degree)
        held_last = np.argsort(np.arange(1, runs + 1) % HOLD_ONE_IN == 0, kind="stable")
        germs, scores = germs[held_last], scores[held_last]
        effect = np.zeros_like(scores)
        if screened is not None:
            companions = Basis(bounded, degrees[:COMPANION_TERMS], library(germs))(germs)
            effect = _linear_effect(screened[held_last], companions, scores)
        scores = (scores - effect).T[np.flatnonzero(spread)].astype(np.float32, order="C")
        removed = np.mean(effect**2, axis=0)
        return SparseFit(bounded, max_degree, degrees, germs, scores, mean, spread, removed)

    @property
    def parts(self) -> int:
        return max(1, -(-len(self.scores) // OUTPUTS_IN_A_PART))

    def search(self, part: int) -> Found:
        runs, size = len(self.germs), OUTPUTS_IN_A_PART
        values = Basis(self.bounded, self.degrees, library(self.germs))(self.germs, np.float32)
        search = TermSearch(values, self.degrees, runs - runs // HOLD_ONE_IN)
        return search(self.scores[part * size : (part + 1) * size])

    def joined(self, parts: Sequence[Found]) -> tuple[Expansion, Trials]:
        xp, varying = library(self.scores), np.flatnonzero(self.spread)
        found = Found(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))
        # Most candidates are in no output, and would only make the matrices larger.
        used, rows = np.unique(np.append(0, to_host(found.terms)), return_inverse=True)
        coefficients = xp.zeros((used.size, self.mean.size))
        rows = xp.asarray(rows[1:].reshape(found.terms.shape))
        coefficients[rows, varying[:, None]] = found.coefficients
        directions, trust = _trusted_directions(self.scores, found.forecasts)
        coefficients[1:, varying] = coefficients[1:, varying] @ directions * trust @ directions.T
        coefficients *= self.spread
        coefficients[0] += self.mean

        tried = found.sizes.shape[1]
        terms, squares = xp.ones((tried, self.mean.size), int), xp.zeros((tried, self.mean.size))
        terms[:, varying], squares[:, varying] = (
            xp.asarray(each).T for each in (found.sizes, found.squares)
        )
        rmse = self.spread * np.sqrt(squares + self.removed)
        trials = Trials(np.full(tried, self.max_degree), np.zeros(tried), terms, rmse)
        return Expansion(self.bounded, self.degrees[used], coefficients).select(slice(None)), trials


def _trusted_directions(scores: Floats, forecasts: Floats) -> tuple[Floats, Floats]:
    """The outputs' principal directions, and how much of the fit along each held-out runs confirm.

    Outputs fitted one by one also move in combinations in which the model never does. A calibration
    would read those as information, and its bands would be too narrow.
    """
    directions = np.linalg.svd(scores.astype(np.float64), full_matrices=False)[0]
    actual, forecast = directions.T @ scores[:, -forecasts.shape[1] :], directions.T @ forecasts
    slope = np.sum(actual * forecast, axis=1) / (np.sum(forecast**2, axis=1) + 1e-30)
    return directions, np.clip(slope, 0, 1)


def _linear_effect(screened: Floats, companions: Floats, scores: Floats) -> Floats:
    """The part of `scores` that is linear in `screened`; none if the runs are too few to tell.

    A Sobol design aliases some inputs with products of others. Unless the two are fitted together,
    the effect passes for an interaction, even on held-out runs.
    """
    affordable = len(scores) // 4
    if screened.shape[1] > affordable:
        return np.zeros_like(scores)
    design = np.hstack([screened, companions[:affordable].T])
    return screened @ np.linalg.lstsq(design, scores)[0][: screened.shape[1]]
