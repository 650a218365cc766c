"""Drawdown around a pumped well in a confined aquifer, after Theis (1935)."""

import numpy as np
from scipy.special import exp1

DISTANCES_M = np.array([30.0, 90.0, 250.0])  # of the sites in function.toml, in their order


def drawdown(
    transmissivity: float, storativity: float, rate: float, time: np.ndarray
) -> np.ndarray:
    """A row for each site, and a column for each time."""
    u = DISTANCES_M[:, None] ** 2 * storativity / (4 * transmissivity * time)
    return rate / (4 * np.pi * transmissivity) * exp1(u)
