"""What plain interpolation between wells predicts: the baselines that a model has to beat."""

from itertools import product

import numpy as np
import scipy

from stratcal.arrays import Floats

FEWEST_WELLS = 6
LENGTHS = np.geomspace(0.03, 10, 30)  # of the widest distance between wells
NUGGETS = np.r_[1e-6, np.geomspace(0.002, 4, 20)]  # of the sill


def thin_plate_spline(places: Floats, values: Floats, at: Floats) -> float:
    """NaN if the wells lie on a line, or two in one place."""
    try:
        spline = scipy.interpolate.RBFInterpolator(places, values, kernel="thin_plate_spline")
        return float(spline(at[None])[0])
    except np.linalg.LinAlgError:
        return np.nan


def kriging(places: Floats, values: Floats, at: Floats) -> Floats:
    """The 5th, 50th and 95th percentiles of a new well, by ordinary kriging.

    The covariance is exponential, with the length and nugget of greatest restricted likelihood.
    """
    apart, away = (np.linalg.norm(places - one, axis=-1) for one in (places[:, None], at))
    count = len(values)
    fits = []
    for length, nugget in product(LENGTHS * max(apart.max(), 1e-9), NUGGETS):
        covariance = np.exp(-apart / length) + nugget * np.eye(count)
        near, ones = np.exp(-away / length), np.ones(count)
        by_ones, by_values, by_near = np.linalg.solve(covariance, np.c_[ones, values, near]).T
        mean = by_values.sum() / by_ones.sum()
        sill = max((values - mean) @ (by_values - mean * by_ones) / (count - 1), 1e-300)
        deviance = (
            (count - 1) * np.log(sill) + np.linalg.slogdet(covariance)[1] + np.log(by_ones.sum())
        )
        doubt = 1 + nugget - near @ by_near + (1 - by_near.sum()) ** 2 / by_ones.sum()
        fits.append((deviance, mean + by_near @ (values - mean), np.sqrt(sill * doubt)))
    _, estimate, error = min(fits)
    return estimate + error * scipy.special.ndtri([0.05, 0.5, 0.95])
