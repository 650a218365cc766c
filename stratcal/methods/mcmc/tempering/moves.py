"""Moves that follow the posterior's shape. The emulator only steers; the full model decides."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Move
from stratcal.methods.mcmc.dream_move import DreamMove
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.methods.mcmc.tempering.plain_moves import draw_kind
from stratcal.problem.likelihood import log_density

# In units of the population's spread. Short paths help where the emulator is poor, since its error
# then changes little along them.
DURATIONS = (2.0, 0.7, 0.2)
FINENESS = (1.0, 0.6, 0.3)  # of their steps, for places that are too stiff for the usual one
MOST_LEAPS = 300
# A step that suits the median path leaves chains stuck for long in the stiffest places.
ENERGY_ERROR, PERCENTILE = 0.5, 98
DIVERGENT = 20.0
TUNING_PARTICLES = 200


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
        kind = draw_kind(self.shares, rng)
        if kind == len(DURATIONS):
            jumps = DreamMove(self.archive, scale=0.3, leap_every=2)
            return jumps(position, movers, step, rng)._replace(kind=kind)
        duration = DURATIONS[kind] * rng.uniform(0.6, 1.2)
        end, log_ratio, energy_error = self.path(start, duration, self.step * FINENESS[kind], rng)
        # The same bound holds for the way back, so leaving out the run keeps the chain exact.
        return Move(end, np.where(energy_error < DIVERGENT, log_ratio, -np.inf), kind)

    def path(
        self, start: Floats, duration: float, step: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Its end, its ratio of priors and momenta, and its error of energy on the emulator."""
        leaps = min(int(duration / step) + 1, MOST_LEAPS)
        stride = self.shape * min(duration / leaps, step)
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
        step, starts = self.step, rng.choice(self.archive, TUNING_PARTICLES)
        for _ in range(8):
            errors = np.minimum(self.path(starts, 12 * step, step, rng)[2], DIVERGENT)
            error = np.percentile(np.nan_to_num(errors, nan=DIVERGENT), PERCENTILE) + 1e-9
            step = min(step * min((ENERGY_ERROR / float(error)) ** 0.2, 1.2), 1.0)
        return replace(self, step=step)

    def _force(self, position: Floats) -> Floats:
        return position + self.power * self.emulator.gradient(position)
