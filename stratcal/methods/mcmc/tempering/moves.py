"""Moves that follow the posterior's shape. The emulator only steers; the full model decides."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Move
from stratcal.methods.mcmc.dream_move import DreamMove
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.methods.mcmc.tempering.plain_moves import draw_kind
from stratcal.problem.likelihood import log_density

DURATIONS = (2.0, 0.7, 0.25)  # in units of the population's spread
FINENESS = (1.0, 0.6, 0.35)  # of their steps, for places that are too stiff for the usual one
# Where the emulator is off, a path towards its best fit leaves the true one and is rejected, so a
# chain sticks. This kind instead keeps the emulator's residuals near those at its start.
LEVEL = 2
LEVEL_BLUR = 0.45  # in units of the data's errors
LEVEL_SHARE = 0.35  # of the chains' moves; the rare places that need it do not show in warm-up
MOST_LEAPS = 300
# A step that suits the median path leaves chains stuck for long in the stiffest places.
ENERGY_ERROR, PERCENTILE = 0.5, 98
DIVERGENT = 20.0
TUNING_PARTICLES = 200


class Aim(NamedTuple):
    """A path draws the emulator's residuals towards `level`, as a Gaussian of this precision."""

    level: Floats | float
    precision: float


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
        aim = self._level(start, rng) if kind == LEVEL else Aim(0.0, self.power)
        duration, stride = DURATIONS[kind] * rng.uniform(0.6, 1.2), self.step * FINENESS[kind]
        end, log_ratio, gain = self.path(start, aim, duration, stride, rng)
        is_sound = abs(log_ratio + gain) < DIVERGENT
        if kind == LEVEL:  # the way back must draw the same level
            log_ratio += gain
        # The same bound holds for the way back, so leaving out the run keeps the chain exact.
        return Move(end, np.where(is_sound, log_ratio, -np.inf), kind)

    def path(
        self, start: Floats, aim: Aim, duration: float, step: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Its end, its ratio of priors and momenta, and what it gains on its aim, as logs."""
        leaps = min(int(duration / step) + 1, MOST_LEAPS)
        stride = self.shape * min(duration / leaps, step)
        momentum = rng.standard_normal(start.shape)
        before = log_density(start) + log_density(momentum)
        position = start
        with np.errstate(all="ignore"):  # a divergent path may overflow
            momentum -= 0.5 * self._force(position, aim) @ stride
            for left in range(leaps, 0, -1):
                position = position + momentum @ stride.T
                momentum -= (1 if left > 1 else 0.5) * self._force(position, aim) @ stride
            log_ratio = log_density(position) + log_density(momentum) - before
            old, new = (log_density(self.emulator(at) - aim.level) for at in (start, position))
            return position, log_ratio, aim.precision * (new - old)

    def tuned(self, rng: np.random.Generator) -> Self:
        """With about the longest step at which paths from the archive keep their energy."""
        step, starts = self.step, rng.choice(self.archive, TUNING_PARTICLES)
        for _ in range(8):
            _, log_ratio, gain = self.path(starts, Aim(0.0, self.power), 12 * step, step, rng)
            errors = np.minimum(abs(log_ratio + gain), DIVERGENT)
            error = np.percentile(np.nan_to_num(errors, nan=DIVERGENT), PERCENTILE) + 1e-9
            step = min(step * min((ENERGY_ERROR / float(error)) ** 0.2, 1.2), 1.0)
        return replace(self, step=step)

    def for_chains(self) -> Self:
        share = LEVEL_SHARE if self.emulator.layers else 0.0
        return replace(self, shares=(1 - share) * self.shares + share * np.eye(self.kinds)[LEVEL])

    def _level(self, start: Floats, rng: np.random.Generator) -> Aim:
        precision = self.power / LEVEL_BLUR**2
        return Aim(rng.normal(self.emulator(start), precision**-0.5), precision)

    def _force(self, position: Floats, aim: Aim) -> Floats:
        return position + aim.precision * self.emulator.gradient(position, aim.level)
