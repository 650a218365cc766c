"""Advection and dispersion in a long column, whose inflow carries a tracer from time 0."""

import numpy as np
from scipy.special import erfc, erfcx


def breakthrough(
    velocity: np.ndarray, dispersion: np.ndarray, distance_cm: float, time: np.ndarray
) -> np.ndarray:
    """The resident concentration behind a third-type inlet, over that of the inflow.

    The parameters hold a value for each member, so the result is members by times.
    """
    v, d, x = velocity[:, None], dispersion[:, None], distance_cm
    t = np.maximum(time, 1e-12)
    behind, ahead = (x - v * t) / np.sqrt(4 * d * t), (x + v * t) / np.sqrt(4 * d * t)
    # erfcx keeps exp(v x / d) from overflowing in a sharp front.
    inlet = v * np.sqrt(t / (np.pi * d)) - (1 + v * (x + v * t) / d) * erfcx(ahead) / 2
    return erfc(behind) / 2 + np.exp(-(behind**2)) * inlet
