"""Hamiltonian chains, for a posterior whose gradient is cheap."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Chains, Move, Workers
from stratcal.methods.mcmc.dream_move import archive_jump
from stratcal.methods.mcmc.sampling import Tuned
from stratcal.methods.mcmc.shaped import ShapedMove
from stratcal.methods.mcmc.transition import Steps
from stratcal.problem.likelihood import log_density

ACCEPTANCE = 0.8
ROUNDS, ROUND = 10, 10  # of warm-up, and the steps in each
PATH = 2.0  # the length of a move, in standard deviations of the posterior
MOST_LEAPS = 32
JUMP_EVERY = 3  # steps


@dataclass(frozen=True)
class Leapfrog:
    """Moves in coordinates in which the posterior is about round."""

    gradient: Callable[[Floats], Floats]  # of minus the log posterior; it need not be exact
    root: Floats  # of the posterior's covariance
    size: float  # of a leap
    archive: Floats | None = None  # members whose differences can carry a chain to another mode

    kinds = 1
    in_turn = False

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        old = position[movers]
        if self.archive is not None and step % JUMP_EVERY == 0:
            return archive_jump(old, self.archive, 1.0, rng)
        before = rng.standard_normal(old.shape)
        # Sizes vary, so that no path keeps returning to its start and no chain stays in a neck.
        size = self.size * rng.uniform(0.3, 1.7, (len(old), 1))
        new, momentum = old + 0.5 * size * before @ self.root.T, before
        with np.errstate(over="ignore", invalid="ignore"):  # a path that diverges is rejected
            for left in reversed(range(min(int(PATH / self.size) + 1, MOST_LEAPS))):
                momentum = momentum - size * self.gradient(new.astype(np.float32)) @ self.root
                new = new + (1 if left else 0.5) * size * momentum @ self.root.T
            gain = log_density(new) + log_density(momentum) - log_density(old) - log_density(before)
        return Move(new, np.where(np.abs(gain) < 1000, gain, -np.inf))


@dataclass(frozen=True)
class Hamiltonian:
    gradient: Callable[[Floats], Floats]
    ensemble: Floats  # (members, parameters), which give the starts and the first shape
    chains: int

    def warm_up(self, workers: Workers) -> Tuned:
        starts = np.resize(self.ensemble, (self.chains, workers.parameters))
        chains, seen = Chains(starts[None], workers.evaluate(starts)[None]), [self.ensemble]
        move = Leapfrog(self.gradient, ShapedMove.like(self.ensemble, 1).root, 0.15)
        for _ in range(ROUNDS):
            chains, history = workers.advance(Steps(move, ROUND), chains)
            seen.append(history["position"].reshape(-1, workers.parameters))
            excess = history["accepted"].sum() / history["proposed"].sum() - ACCEPTANCE
            root = ShapedMove.like(np.concatenate(seen), 1).root
            move = replace(move, root=root, size=move.size * float(np.exp(1.5 * excess)))
        return Tuned(replace(move, archive=self.ensemble), chains)
