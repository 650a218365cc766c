"""Bounds on the time step that follow from a member's coefficients.

Within them the kernel shortens its step further where rivers gather (`kernel/pace.py`).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.transport import FLATTEST

FEWEST_STEPS = 9000  # in a run, so that the one-step lag between neighbours is of no account
CREEP_NUMBER = 0.2  # K dt / dx^2; explicit diffusion on four faces is unstable above 0.25
STREAM_NUMBER = 1.0  # the same in the stiffest cell, where the erosion limit keeps swings small
GROWTH_NUMBER = 0.08  # the relative change of a growth rate in one step, through its own shoaling
SEA_LEVEL_STEP = 1.0  # m
JOLT = 0.06  # m; RMS over cells of the change, from step to step, in what a step deposits
USUAL_RELIEF = 1000.0  # m; in a thinner basin the lengths above shrink in proportion


def fill_step_bounds(members: NDArray[Any], grid: Grid, scale: float) -> None:
    duration = members["span_edges"][:, 0] - members["span_edges"][:, -1]
    thinness = np.minimum(_relief(members, grid, duration) / USUAL_RELIEF, 1)
    creep = members["ks"].max(axis=(1, 2)) + members["k_failure"]
    response = abs(members["knot_gradient"]).max(axis=2, initial=0) * members["zone"].max(axis=2)
    growth = (members["growth"] * response[:, None]).max(axis=2, initial=0)
    all_ages = np.maximum.reduce(
        [
            FEWEST_STEPS / duration,
            creep / CREEP_NUMBER,
            _sea_speed(members) / (SEA_LEVEL_STEP * thinness),
        ]
    )
    steps_per_my = np.maximum(all_ages[:, None], growth / GROWTH_NUMBER)
    water = members["water"].max(axis=2, initial=0)
    if members["rain"].size:
        water = water + members["rain"].sum(axis=2) / min(grid.shape)
    at_mouths = water ** members["nq"][:, None] * _slope_factor(members, grid)[:, None]
    streams = members["kw"].max(axis=(1, 2))[:, None] * at_mouths
    members["longest_step"] = scale / steps_per_my
    members["first_step"] = scale / np.maximum(steps_per_my, streams / CREEP_NUMBER)
    members["stream_number"] = scale * STREAM_NUMBER / np.maximum(members["ns"], 1)
    members["tolerated_jolt"] = scale * JOLT * thinness


def _slope_factor(members: NDArray[Any], grid: Grid) -> Floats:
    """The most that the power of the slope can add to a river's stiffness at the start."""
    steepest = np.ptp(members["elevation"], axis=1) * members["slope_per_drop"]
    return np.where(members["ns"] > 1, np.maximum(steepest, 1e-3), FLATTEST) ** (members["ns"] - 1)


def _relief(members: NDArray[Any], grid: Grid, duration: Floats) -> Floats:
    """The vertical scale of what happens in a run, in m."""
    subsidence = abs(members["subsidence"]).sum(axis=2).mean(axis=1)
    supply = members["supply"].sum(axis=(2, 3)).mean(axis=1)
    heights = np.ptp(members["elevation"][:, : grid.cells][:, grid.inside], axis=1)
    tides = np.ptp(members["sea_level"][:, 1], axis=1)
    return np.maximum((subsidence + supply) * duration / grid.inside.sum() + heights + tides, 1)


def _sea_speed(members: NDArray[Any]) -> Floats:
    ages, levels = members["sea_level"].transpose(1, 0, 2)
    return abs(np.diff(levels)).sum(axis=1) / np.ptp(ages, axis=1)
