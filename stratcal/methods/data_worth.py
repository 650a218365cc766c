"""How much data not yet taken would cut the uncertainty of predictions, from an ensemble.

A prediction is regressed on each candidate's data. Unit noise on those data is, on average, a ridge
penalty of 1 for each member, so none is drawn. Every member is predicted from the others alone:
scored on the members that made it, a regression on many data would explain even noise.
"""

from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats

# The first is exact for a large ensemble. The others do better where members are few.
PENALTIES = 4.0 ** np.arange(7)
FEWEST_MEMBERS = 5


class Worth(NamedTuple):
    """By prediction and candidate, as shares of the prediction's standard deviation."""

    cut: Floats
    error: Floats  # the cut's standard error, from the ensemble's size


def data_worth(data: Floats, predictions: Floats) -> Worth:
    """`data` are by candidate, member and datum, without noise, in units of independent errors.

    `predictions` are by member and prediction.
    """
    candidates, members, _ = data.shape
    worth = Worth(*np.zeros((2, predictions.shape[1], candidates)))
    if members < FEWEST_MEMBERS:
        return worth
    scores, strengths = _components(data - data.mean(axis=1, keepdims=True))
    shrink = 1 / (strengths[..., None] + (members - 1) * PENALTIES)
    squares = scores**2
    leverage, reach = 1 / members + squares @ shrink, squares @ shrink**2
    for number in np.flatnonzero(np.ptp(predictions, axis=0)):
        target = predictions[:, number] - predictions[:, number].mean()
        slopes = (target @ scores)[..., None] * shrink
        misses = (target[:, None] - scores @ slopes) / (1 - leverage)
        # The noise adds the squared length of the slopes, as they are without that member.
        noise = np.sum(slopes**2, axis=1, keepdims=True)
        noise = noise - 2 * misses * (scores @ (slopes * shrink)) + misses**2 * reach
        losses = misses**2 + noise
        best = losses[np.arange(candidates), :, losses.mean(axis=1).argmin(axis=1)]
        worth.cut[number], worth.error[number] = _cut(best, (target * members / (members - 1)) ** 2)
    return worth


def _components(centred: Floats) -> tuple[Floats, Floats]:
    """Principal components' scores and sums of squares, from the smaller Gram matrix."""
    _, members, data = centred.shape
    turned = centred.swapaxes(1, 2)
    strengths, vectors = np.linalg.eigh(turned @ centred if data <= members else centred @ turned)
    strengths = np.maximum(strengths, 0)
    scores = centred @ vectors if data <= members else vectors * np.sqrt(strengths)[:, None]
    return scores, strengths


def _cut(after: Floats, before: Floats) -> tuple[Floats, Floats]:
    """From each member's squared error with and without the data."""
    left = np.maximum(after.mean(axis=1) / before.mean(), 1e-12)
    error = np.std(after - left[:, None] * before, axis=1) / (before.mean() * before.size**0.5)
    return np.maximum(1 - np.sqrt(left), 0), error / (2 * np.sqrt(left))
