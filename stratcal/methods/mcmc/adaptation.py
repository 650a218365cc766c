"""The warm-up of the random walk and of DREAM: rounds of steps, and tuning between them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods.mcmc.chains import Chains, Proposal, Workers
from stratcal.methods.mcmc.sampling import Tuned
from stratcal.methods.mcmc.starts import from_prior
from stratcal.methods.mcmc.transition import Steps
from stratcal.methods.mcmc.two_stage import ScreenTuner, TwoStage

ROUND = 50  # steps
THIN = 5
ACCEPTANCE = 0.25


class Tuner(Protocol):
    @property
    def proposal(self) -> Proposal: ...

    def learn(self, history: Arrays, chains: Chains, progress: float) -> Chains:
        """Tunes the proposal on a round that ended at this share of warm-up."""


@dataclass(frozen=True, kw_only=True)
class Metropolis(ABC):
    groups: int = 4
    chains: int = 8  # in each group
    warm_up_steps: int = 2000  # of each chain, rounded up to whole rounds
    adapt: bool = True  # whether warm-up tunes the size of the moves
    two_stage: TwoStage | None = None

    @abstractmethod
    def tuner(self, workers: Workers) -> Tuner: ...

    def warm_up(self, workers: Workers) -> Tuned:
        tuner, screens = self.tuner(workers), ScreenTuner(self.two_stage, workers)
        chains = from_prior(workers, self.groups, self.chains)
        rounds = -(-self.warm_up_steps // ROUND)
        for done in range(rounds):
            steps = Steps(
                tuner.proposal,
                ROUND,
                done * ROUND,
                THIN,
                screen=screens.screen,
                keep_trials=screens.learns,
                jump_unit=_spread(chains),
            )
            chains, history = workers.advance(steps, chains)
            chains = tuner.learn(history, chains, (done + 1) / rounds)
            screens.learn(history, rounds - done - 1)
        return Tuned(tuner.proposal, chains, screens.screen)


def step_factor(accepted: float, tried: float, progress: float) -> float:
    """Brings acceptance towards `ACCEPTANCE`: boldly at first, and gently at the end."""
    return float(np.exp((3 - 2.7 * progress) * (accepted / tried - ACCEPTANCE)))


def _spread(chains: Chains) -> Floats:
    spread = chains.position.std(axis=(0, 1))
    return np.where(spread > 0, spread, 1.0)
