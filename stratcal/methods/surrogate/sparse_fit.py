"""The default fit: few terms for each output, shrunk as far as the noise demands."""

import numpy as np

from stratcal.arrays import Floats, Mask
from stratcal.errors import InputError
from stratcal.methods.surrogate.basis import Basis
from stratcal.methods.surrogate.candidates import candidate_terms
from stratcal.methods.surrogate.expansion import Expansion, Trials, standardise
from stratcal.methods.surrogate.term_search import TermSearch

HOLD_ONE_IN = 5
OUTPUTS_AT_ONCE = 64
COMPANION_TERMS = 250


def fit_sparse(
    germs: Floats, outputs: Floats, bounded: Mask, max_degree: int, screened: Floats | None = None
) -> tuple[Expansion, Trials]:
    """The expansion, and the held-out error against the number of terms.

    One run in five is held out of the search to choose each output's terms, and so its degree;
    their coefficients then come from all runs. `screened` (runs, others) are the germs of
    parameters that vary in the runs but not in the expansion. Giving them lessens the noise.
    """
    runs = len(germs)
    if runs < HOLD_ONE_IN:
        raise InputError(f"{runs} runs cannot fit a surrogate; give at least {HOLD_ONE_IN}")
    scores, mean, spread = standardise(outputs)
    degrees = candidate_terms(germs, scores, bounded, max_degree)
    held_last = np.argsort(np.arange(1, runs + 1) % HOLD_ONE_IN == 0, kind="stable")
    values = Basis(bounded, degrees)(germs[held_last], np.float32)
    scores = scores[held_last]
    removed = np.zeros_like(scores)
    if screened is not None:
        removed = _linear_effect(screened[held_last], values, scores)
    scores = np.ascontiguousarray((scores - removed).T, np.float32)
    search = TermSearch(values, degrees, runs - runs // HOLD_ONE_IN)

    coefficients = np.zeros((len(degrees), mean.size))
    terms = np.ones((search.sizes.size, mean.size), int)
    squares = np.zeros(terms.shape)
    forecasts = np.zeros((mean.size, runs // HOLD_ONE_IN))
    varying = np.flatnonzero(spread)
    for first in range(0, varying.size, OUTPUTS_AT_ONCE):
        block = varying[first : first + OUTPUTS_AT_ONCE]
        for output, ridge, path in zip(block, *search(scores[block]), strict=True):
            terms[:, output], squares[:, output] = np.minimum(search.sizes, ridge.terms.size), path
            chosen = ridge.leading(terms[path.argmin(), output])
            coefficients[chosen.terms, output] = chosen.fit(values, scores[output])
            forecasts[output] = search.forecast(chosen, scores[output])
    directions, trust = _trusted_directions(scores[varying], forecasts[varying])
    coefficients[1:, varying] = coefficients[1:, varying] @ directions * trust @ directions.T
    coefficients *= spread
    coefficients[0] += mean
    rmse = spread * np.sqrt(squares + np.mean(removed**2, axis=0))
    trials = Trials(np.full(len(terms), max_degree), np.zeros(len(terms)), terms, rmse)
    return Expansion(bounded, degrees, coefficients).select(slice(None)), trials


def _trusted_directions(scores: Floats, forecasts: Floats) -> tuple[Floats, Floats]:
    """The outputs' principal directions, and how much of the fit along each held-out runs confirm.

    Outputs fitted one by one also move in combinations in which the model never does. A calibration
    would read those as information, and its bands would be too narrow.
    """
    directions = np.linalg.svd(scores.astype(np.float64), full_matrices=False).U
    actual, forecast = directions.T @ scores[:, -forecasts.shape[1] :], directions.T @ forecasts
    slope = np.sum(actual * forecast, axis=1) / (np.sum(forecast**2, axis=1) + 1e-30)
    return directions, np.clip(slope, 0, 1)


def _linear_effect(screened: Floats, values: Floats, scores: Floats) -> Floats:
    """The part of `scores` that is linear in `screened`; none if the runs are too few to tell.

    A Sobol design aliases some inputs with products of others. Unless the two are fitted together,
    the effect passes for an interaction, even on held-out runs.
    """
    affordable = len(scores) // 4
    if screened.shape[1] > affordable:
        return np.zeros(scores.shape)
    design = np.hstack([screened, values[: min(COMPANION_TERMS, affordable)].T])
    return screened @ np.linalg.lstsq(design, scores)[0][: screened.shape[1]]
