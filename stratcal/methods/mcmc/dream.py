"""DREAM and its warm-up: the archive, the crossover, the scale and outlier chains."""

from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.errors import InputError
from stratcal.methods.mcmc.adaptation import Metropolis, Tuner, step_factor
from stratcal.methods.mcmc.chains import Chains, Workers
from stratcal.methods.mcmc.dream_move import DreamMove
from stratcal.problem.likelihood import log_density

ARCHIVE = 4000  # states
# In plain proportion to the distance, half of the moves would go to rates that achieve little.
PREFERENCE = 6
LEAST_CHANCE = 0.05  # of a crossover rate, before the chances are made to sum to 1
MEMORY = 0.7  # the weight of earlier rounds in the crossover's record
RESETS_UNTIL = 0.75  # of warm-up, which leaves a copy time to part from its original


@dataclass(frozen=True, kw_only=True)
class Dream(Metropolis):
    archive: bool = True  # DREAM(ZS); otherwise pairs come from the group's current states
    pairs: int = 1
    dimensions: int | None = None  # a fixed number to update, in place of the tuned crossover
    scale: float = 1.0
    jitter: float = 0.1
    noise: float = 1e-6
    leap_every: int = 10
    reset_outliers: bool = True

    def __post_init__(self) -> None:
        if not self.archive and self.chains <= 2 * self.pairs:
            raise InputError(
                f"DREAM cannot draw {self.pairs} pairs from a group of {self.chains} chains; "
                f"give it at least {2 * self.pairs + 1} chains, fewer pairs or an archive"
            )

    def tuner(self, workers: Workers) -> Tuner:
        return _Tuner(self, workers)


class _Tuner:
    def __init__(self, settings: Dream, workers: Workers) -> None:
        self.settings, self.rng = settings, workers.stream("archive")
        prior = self.rng.standard_normal((ARCHIVE, workers.parameters))
        self.proposal = DreamMove(
            prior if settings.archive else None,
            settings.pairs,
            dimensions=settings.dimensions,
            scale=settings.scale,
            jitter=settings.jitter,
            noise=settings.noise,
            leap_every=settings.leap_every,
        )
        self.rounds: list[Floats] = []
        self.jumped = self.tried = np.zeros(len(self.proposal.crossover))

    def learn(self, history: Arrays, chains: Chains, progress: float) -> Chains:
        tried, accepted, jumped = (
            history[f"kind_{name}"].sum(axis=0)[:-1] for name in ("tried", "accepted", "jump")
        )
        self._tune_crossover(tried, jumped)
        if self.settings.adapt and tried.any():
            factor = step_factor(accepted.sum(), tried.sum(), progress)
            self.proposal = replace(self.proposal, scale=self.proposal.scale * factor)
        if self.settings.archive:
            self._renew_archive(history["position"])
        if self.settings.reset_outliers and progress <= RESETS_UNTIL:
            density = history["log_likelihood"] + log_density(history["position"])
            return reset_outliers(chains, density.mean(axis=1))
        return chains

    def _tune_crossover(self, tried: Floats, jumped: Floats) -> None:
        """Favours the rate that has moved the chains farthest."""
        self.tried, self.jumped = MEMORY * self.tried + tried, MEMORY * self.jumped + jumped
        if self.tried.all() and self.jumped.any():
            distance = (self.jumped / self.tried) ** PREFERENCE
            chances = np.maximum(distance / distance.sum(), LEAST_CHANCE)
            self.proposal = replace(self.proposal, crossover=tuple(chances / chances.sum()))

    def _renew_archive(self, position: Floats) -> None:
        """From the later half of warm-up so far, which forgets the way in from the prior."""
        self.rounds.append(position.reshape(-1, position.shape[-1]))
        states = np.concatenate(self.rounds[len(self.rounds) // 2 :])
        chosen = self.rng.choice(len(states), min(ARCHIVE, len(states)), replace=False)
        self.proposal = replace(self.proposal, archive=states[chosen])


def reset_outliers(chains: Chains, density: Floats) -> Chains:
    """Moves each chain whose mean log density (groups, chains) is far below the lower quartile.

    It goes to the best chain of its own group, so that groups never share an ancestor.
    """
    lower, upper = np.quantile(density, [0.25, 0.75])
    outlier = density < lower - 2 * (upper - lower)
    source = np.where(outlier, density.argmax(axis=1, keepdims=True), np.arange(density.shape[1]))
    return Chains(*(np.take_along_axis(part, source[..., None], axis=1) for part in chains))
