"""The correlated error of a surrogate and of the parameters that it leaves out."""

import numpy as np
import scipy

from stratcal.arrays import Floats
from stratcal.errors import InputError

FOLDS = 10
MIN_RUNS = 3


def model_error(residuals: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Mean and covariance of model minus surrogate, from held-out `residuals` (runs, data).

    The covariance leaves out the measurement `errors`, which only set each datum's scale.
    Few runs exaggerate a sample covariance's large eigenvalues and wipe out its small ones. So the
    principal directions are kept, with their strong correlations, and the variance along each is
    measured on runs that had no part in finding it.
    """
    runs, data = residuals.shape
    if runs < MIN_RUNS:
        raise InputError(
            f"{runs} control runs cannot give the surrogate's error; give at least {MIN_RUNS}"
        )
    covariance = np.zeros((data, data))
    varying = np.flatnonzero(np.ptp(residuals, axis=0) > 0)
    if varying.size:
        scale = np.hypot(residuals.std(axis=0), errors)[varying]
        scaled = residuals[:, varying] / scale
        root = scale[:, None] * _directions(scaled) * np.sqrt(_held_out_variances(scaled))
        covariance[np.ix_(varying, varying)] = root @ root.T
    return residuals.mean(axis=0), covariance


def _directions(sample: Floats) -> Floats:
    """Principal directions as columns, from the least variance to the most."""
    centred = sample - sample.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred).eigenvectors


def _held_out_variances(sample: Floats) -> Floats:
    squares = np.zeros(sample.shape[1])
    for held in np.array_split(np.arange(len(sample)), min(FOLDS, len(sample))):
        rest = np.delete(sample, held, axis=0)
        squares += np.sum(((sample[held] - rest.mean(axis=0)) @ _directions(rest)) ** 2, axis=0)
    # Directions that the runs do not reach come in no order, so they share one variance.
    unreached = max(1, squares.size - len(rest) + 1)
    squares[:unreached] = squares[:unreached].mean()
    return scipy.optimize.isotonic_regression(squares / len(sample)).x
