"""Mends a surrogate where the calibration has landed."""

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.methods.surrogate.expansion import Expansion

RIDGES = np.geomspace(1e-4, 100, 16)  # times the mean eigenvalue


def refitted(
    expansion: Expansion, kept: Ints, bounded: Mask, germs: Floats, data: Floats, scale: Floats
) -> tuple[Expansion, Floats]:
    """The expansion plus a plane through its errors on these runs, and what is left of each.

    The plane is in all parameters, so the screened-out ones join the calibration. What is left of
    a run's error is measured with that run left out.
    """
    errors = (data - expansion(germs[:, kept])) / scale
    # Degree 1 of the orthonormal polynomials.
    inputs = germs * np.where(bounded, 3**0.5, 1)
    slopes, left = _ridge(inputs - inputs.mean(axis=0), errors - errors.mean(axis=0))
    offset = errors.mean(axis=0) - inputs.mean(axis=0) @ slopes
    degrees = np.zeros((len(expansion.degrees), bounded.size), int)
    degrees[:, kept] = expansion.degrees
    degrees = np.vstack([degrees, np.zeros(bounded.size, int), np.eye(bounded.size, dtype=int)])
    terms = np.vstack([expansion.coefficients, offset * scale, slopes * scale])
    distinct, which = np.unique(degrees, axis=0, return_inverse=True)
    coefficients = np.zeros((len(distinct), terms.shape[1]))
    np.add.at(coefficients, which, terms)
    return Expansion(bounded, distinct, coefficients), left * scale


def _ridge(inputs: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Each principal direction of the errors takes the penalty that predicts it best."""
    runs = len(inputs)
    left, singular, right = np.linalg.svd(inputs, full_matrices=False)
    directions = np.linalg.svd(errors, full_matrices=False).Vh
    along = errors @ directions.T
    projected = left.T @ along
    best, slopes = np.full_like(along, np.inf), np.zeros((inputs.shape[1], along.shape[1]))
    for ridge in RIDGES * np.mean(singular**2):
        shrink = singular**2 / (singular**2 + ridge)
        leverage = left**2 @ shrink + 1 / runs
        missed = (along - left * shrink @ projected) / (1 - leverage)[:, None]
        better = np.sum(missed**2, axis=0) < np.sum(best**2, axis=0)
        best[:, better] = missed[:, better]
        slopes[:, better] = right.T * (singular / (singular**2 + ridge)) @ projected[:, better]
    return slopes @ directions, best @ directions


def band_shift(before: Floats, after: Floats) -> float:
    """How far the 90% bands of two ensembles differ beyond chance, over their width (RMS)."""
    old, new = (np.percentile(outputs, [5, 95], axis=0) for outputs in (before, after))
    width = (np.diff(old, axis=0) + np.diff(new, axis=0))[0] / 2
    if not (varying := width > 0).any():
        return 0.0
    squares = np.mean(((new - old)[:, varying] / width[varying]) ** 2)
    # A normal sample's 5th percentile has a variance of 4.46 / n, and its band a width of 3.29.
    chance = 4.46 / 3.29**2 * (1 / len(before) + 1 / len(after))
    return float(np.sqrt(max(squares - chance, 0)))
