"""Moves that need only the population's own shape, and are enough for a posterior that is round."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Move
from stratcal.methods.mcmc.dream_move import archive_jump

JUMP = 0.5


def draw_kind(shares: Floats, rng: np.random.Generator) -> int:
    return int(np.searchsorted(np.cumsum(shares)[:-1], rng.random()))


@dataclass(frozen=True)
class PlainMoves:
    """Fresh draws from a Student's t, whose tails outlast the posterior's, and jumps."""

    centre: Floats
    shape: Floats  # a square root of the population's covariance
    inverse_shape: Floats
    archive: Floats
    shares: Floats  # of draws, and of jumps

    in_turn = False
    kinds = 2

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        old = position[movers]
        count, size = old.shape
        if draw_kind(self.shares, rng):
            share = 1.0 if step % 2 else JUMP / size**0.5
            return archive_jump(old, self.archive, share, rng)._replace(kind=1)
        freedom = 6 + 2 * size
        after = rng.standard_normal(old.shape) * np.sqrt(
            freedom / rng.chisquare(freedom, (count, 1))
        )
        new, before = self.centre + after @ self.shape.T, (old - self.centre) @ self.inverse_shape.T
        rarer = np.log((freedom + np.vecdot(after, after)) / (freedom + np.vecdot(before, before)))
        return Move(new, (np.vecdot(old, old) - np.vecdot(new, new) + (freedom + size) * rarer) / 2)
