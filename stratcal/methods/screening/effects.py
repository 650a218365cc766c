"""Elementary effects: equations 4 to 7 of Patani et al. (2021)."""

from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats


class Effects(NamedTuple):
    """Each is (inputs, outputs), as the change in an output across the unit cube."""

    mu: Floats
    sigma: Floats
    mu_star: Floats


def elementary_effects(unit_trajectories: Floats, outputs: Floats) -> Effects:
    """Statistics over trajectories of `outputs` (count, inputs + 1, outputs).

    A failed run, given as NaN, loses only the steps to and from it. An input with no step left
    has effects of NaN.
    """
    moves = np.diff(unit_trajectories, axis=1)
    step_of_input = np.abs(moves).argmax(axis=1)
    trajectory = np.arange(len(moves))[:, None]
    changes = np.diff(outputs, axis=1)[trajectory, step_of_input]
    effects = changes / moves.sum(axis=1)[:, :, None]

    known = np.isfinite(effects)
    known |= ~known.any(axis=0)
    return Effects(
        mu=effects.mean(axis=0, where=known),
        sigma=effects.std(axis=0, where=known),
        mu_star=np.abs(effects).mean(axis=0, where=known),
    )
