"""The paper's random-walk sampler, also known as preconditioned Crank-Nicolson."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods.mcmc.adaptation import Metropolis, Tuner, step_factor
from stratcal.methods.mcmc.chains import Chains, Move, Workers


@dataclass(frozen=True)
class WalkMove:
    size: float  # sqrt(1 - beta^2), which keeps its precision when beta is close to 1

    kinds = 1
    in_turn = False

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        old = position[movers]
        new = (1 - self.size**2) ** 0.5 * old + self.size * rng.standard_normal(old.shape)
        return Move(new, np.zeros(len(old)))


@dataclass(frozen=True, kw_only=True)
class RandomWalk(Metropolis):
    beta: float = 0.75

    def tuner(self, workers: Workers) -> Tuner:
        return _Tuner(WalkMove((1 - self.beta**2) ** 0.5), self.adapt)


@dataclass
class _Tuner:
    proposal: WalkMove
    adapt: bool

    def learn(self, history: Arrays, chains: Chains, progress: float) -> Chains:
        if self.adapt:
            accepted, tried = history["kind_accepted"].sum(), history["kind_tried"].sum()
            size = self.proposal.size * step_factor(accepted, tried, progress)
            self.proposal = WalkMove(min(size, 1.0))
        return chains
