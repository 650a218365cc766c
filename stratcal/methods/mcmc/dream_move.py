"""DREAM's proposal: differences between states, on a random subset of the coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from stratcal.arrays import Floats, Ints
from stratcal.methods.mcmc.chains import Move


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
        lots = rng.random(old.shape)
        kind, limits = self._subspace(lots, leap, rng)
        gamma = 1.0 if leap else self.scale * 2.38 / (2 * self.pairs) ** 0.5
        states, picks = self._pairs(position, movers, rng)
        blur = float(self.jitter), float(self.noise)
        jump = _compiled_jump()
        new, log_ratio = jump(old, states, picks, lots, limits, gamma, leap, *blur, rng)
        return Move(new, log_ratio, kind)

    def _subspace(
        self, lots: Floats, leap: bool, rng: np.random.Generator
    ) -> tuple[Ints | int, Floats]:
        """Each mover's kind, and the largest lot with which a coordinate is updated."""
        rates = len(self.crossover)
        if self.dimensions:
            return rates * leap, np.sort(lots)[:, : self.dimensions].max(axis=1)
        if leap:
            return rates, np.ones(len(lots))
        kind = np.cumsum(self.crossover[:-1]).searchsorted(rng.random(len(lots)))
        return kind, (kind + 1) / rates

    def _pairs(
        self, position: Floats, movers: slice, rng: np.random.Generator
    ) -> tuple[Floats, Ints]:
        """Some states, and each mover's picks among them as (movers, pairs, 2)."""
        if self.archive is None:
            others = rng.permutation(len(position) - 1)[: 2 * self.pairs]
            return position, (others + (others >= movers.start)).reshape(1, -1, 2)
        shape = len(position[movers]), self.pairs, 2
        return self.archive, rng.integers(len(self.archive), size=shape)


def archive_jump(old: Floats, archive: Floats, share: float, rng: np.random.Generator) -> Move:
    """The plainest case: a share of one difference. The whole of it can reach another mode."""
    first, second = archive[rng.integers(len(archive), size=(2, len(old)))]
    new = old + share * (first - second)
    return Move(new, (np.vecdot(old, old) - np.vecdot(new, new)) / 2)


@cache
def _compiled_jump() -> Callable[..., tuple[Floats, Floats]]:
    from numba import njit  # slow to load, and many campaigns never need it

    return njit(_jump, cache=True, nogil=True, error_model="numpy")


def _jump(
    old: Floats,
    states: Floats,
    picks: Ints,
    lots: Floats,
    limits: Floats,
    gamma: float,
    leap: bool,
    jitter: float,
    noise: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """New positions and the log ratios of their priors. `gamma` is for one coordinate."""
    new, log_ratio = old.copy(), np.zeros(len(old))
    updated = np.empty(old.shape[1], np.int64)
    for i in range(len(old)):
        count = 0
        for j in range(old.shape[1]):
            updated[count] = j
            count += lots[i, j] <= limits[i]
        if count == 0:  # every move changes something
            updated[0], count = lots[i].argmin(), 1
        rate = gamma if leap else gamma / np.sqrt(count)
        for k in range(count):
            j, gap = updated[k], 0.0
            for pair in range(picks.shape[1]):
                gap += states[picks[i, pair, 0], j] - states[picks[i, pair, 1], j]
            new[i, j] += (1 + jitter * (2 * rng.random() - 1)) * rate * gap
            new[i, j] += noise * rng.standard_normal()
            log_ratio[i] += 0.5 * (old[i, j] ** 2 - new[i, j] ** 2)
    return new, log_ratio
