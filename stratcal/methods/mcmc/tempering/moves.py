"""Moves that follow the posterior's shape. The emulator only steers; the full model decides."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Move
from stratcal.methods.mcmc.dream_move import DreamMove
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.problem.likelihood import log_density

# In units of the population's spread. Short paths help where the emulator is poor, since its error
# then changes little along them.
DURATIONS = (2.0, 0.7, 0.2)
MOST_LEAPS = 300
ENERGY_ERROR = 0.15  # the median that the step is tuned to
DIVERGENT = 20.0
TUNING_PARTICLES = 64


@dataclass(frozen=True)
class GuidedMoves:
    """Hamiltonian paths on the emulator, and DREAM's jumps, which need none and can change mode."""

    emulator: Emulator
    power: float
    shape: Floats  # a square root of the population's covariance
    step: float
    archive: Floats
    shares: Floats  # of each duration, and then of jumps

    in_turn = False
    kinds = len(DURATIONS) + 1

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        start = position[movers]
        kind = int(np.searchsorted(np.cumsum(self.shares)[:-1], rng.random()))
        if kind == len(DURATIONS):
            jumps = DreamMove(self.archive, scale=0.3, leap_every=2)
            return jumps(position, movers, step, rng)._replace(kind=kind)
        end, log_ratio, energy_error = self.path(
            start, DURATIONS[kind] * rng.uniform(0.6, 1.2), rng
        )
        # The same bound holds for the way back, so leaving out the run keeps the chain exact.
        return Move(end, np.where(energy_error < DIVERGENT, log_ratio, -np.inf), kind)

    def path(
        self, start: Floats, duration: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Its end, its ratio of priors and momenta, and its error of energy on the emulator."""
        leaps = min(int(duration / self.step) + 1, MOST_LEAPS)
        stride = self.shape * min(duration / leaps, self.step)
        momentum = rng.standard_normal(start.shape)
        before = log_density(start) + log_density(momentum)
        position = start
        with np.errstate(all="ignore"):  # a divergent path may overflow
            momentum -= 0.5 * self._force(position) @ stride
            for left in range(leaps, 0, -1):
                position = position + momentum @ stride.T
                momentum -= (1 if left > 1 else 0.5) * self._force(position) @ stride
            log_ratio = log_density(position) + log_density(momentum) - before
            gain = log_density(self.emulator(position)) - log_density(self.emulator(start))
            return position, log_ratio, abs(log_ratio + self.power * gain)

    def tuned(self, rng: np.random.Generator) -> Self:
        """With about the longest step at which paths from the archive keep their energy."""
        moves, starts = self, rng.choice(self.archive, TUNING_PARTICLES)
        for _ in range(8):
            error = np.median(moves.path(starts, 12 * moves.step, rng)[2])
            factor = np.clip(np.sqrt(ENERGY_ERROR / (error + 1e-9)), 0.5, 1.2)
            moves = replace(moves, step=min(moves.step * float(factor), 1.0))
        return moves

    def _force(self, position: Floats) -> Floats:
        return position + self.power * self.emulator.gradient(position)
