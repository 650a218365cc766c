"""DREAM's proposal: differences between states, on a random subset of the coordinates."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints, Mask
from stratcal.methods.mcmc.chains import Move
from stratcal.problem.likelihood import log_density


@dataclass(frozen=True)
class DreamMove:
    """Kind k of the first n updates each coordinate with chance (k + 1) / n. Kind n is a leap."""

    archive: Floats | None = None  # (states, parameters); without one, the group's other chains
    pairs: int = 1  # delta
    crossover: tuple[float, ...] = (1 / 3, 1 / 3, 1 / 3)  # the chance of each of the n kinds
    dimensions: int | None = None  # d: update just so many coordinates, in leaps too
    scale: float = 1.0  # beta0
    jitter: float = 0.1  # b
    noise: float = 1e-6  # b*, as a standard deviation
    leap_every: int = 10  # steps; a leap has gamma = 1 and can reach another mode; 0 for none

    @property
    def kinds(self) -> int:
        return len(self.crossover) + 1

    @property
    def in_turn(self) -> bool:
        return self.archive is None

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        old = position[movers]
        leap = self.leap_every > 0 and (step + 1) % self.leap_every == 0
        kind, updated = self._subspace(old.shape, leap, rng)
        dimensions = updated.sum(axis=1, keepdims=True)
        gamma = 1.0 if leap else self.scale * 2.38 / np.sqrt(2 * self.pairs * dimensions)
        jump = gamma * self._difference(position, movers, rng)
        jump *= rng.uniform(1 - self.jitter, 1 + self.jitter, old.shape)
        new = old + updated * (jump + rng.normal(0, self.noise, old.shape))
        return Move(new, log_density(new) - log_density(old), kind)

    def _subspace(
        self, shape: tuple[int, ...], leap: bool, rng: np.random.Generator
    ) -> tuple[Ints | int, Mask]:
        rates = len(self.crossover)
        lots = rng.random(shape)
        if self.dimensions:
            return rates * leap, lots.argsort(axis=1) < self.dimensions
        if leap:
            return rates, np.ones(shape, bool)
        kind = np.cumsum(self.crossover[:-1]).searchsorted(rng.random(shape[0]))
        # The least lot always wins, so that every move changes something.
        return kind, lots <= np.maximum((kind + 1) / rates, lots.min(axis=1))[:, None]

    def _difference(self, position: Floats, movers: slice, rng: np.random.Generator) -> Floats:
        if self.archive is None:
            others = rng.permutation(len(position) - 1)[: 2 * self.pairs, None]
            states = position[others + (others >= movers.start)]
        else:
            shape = 2 * self.pairs, len(position[movers])
            states = self.archive[rng.integers(len(self.archive), size=shape)]
        return (states[: self.pairs] - states[self.pairs :]).sum(axis=0)
