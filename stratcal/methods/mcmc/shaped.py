"""Chains that start from a calibrated ensemble, and whose moves take its shape."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from stratcal.arrays import Floats
from stratcal.methods.mcmc.adaptation import ROUND, THIN, step_factor
from stratcal.methods.mcmc.chains import Chains, Move, Workers
from stratcal.methods.mcmc.sampling import Tuned
from stratcal.methods.mcmc.screen import Screen
from stratcal.methods.mcmc.transition import Steps
from stratcal.problem.likelihood import log_density


@dataclass(frozen=True)
class ShapedMove:
    """A Crank-Nicolson step that preserves a Gaussian, so only departures from it are rejected."""

    centre: Floats
    root: Floats
    inverse_root: Floats
    size: float

    kinds = 1
    in_turn = False

    @staticmethod
    def like(points: Floats, size: float) -> "ShapedMove":
        covariance = np.atleast_2d(np.cov(points, rowvar=False))
        ridge = (points.shape[1] / len(points)) ** 2 * np.diag(covariance) + 1e-12
        root = np.linalg.cholesky(covariance + np.diag(ridge))
        inverse = solve_triangular(root, np.eye(len(root)), lower=True)
        return ShapedMove(points.mean(axis=0), root, inverse, size)

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        old = position[movers]
        before = (old - self.centre) @ self.inverse_root.T
        after = (1 - self.size**2) ** 0.5 * before + self.size * rng.standard_normal(old.shape)
        new = self.centre + after @ self.root.T
        prior, shape = log_density(new) - log_density(old), log_density(after) - log_density(before)
        return Move(new, prior - shape)


@dataclass(frozen=True)
class Shaped:
    ensemble: Floats  # (members, parameters), of which the model can run every one
    groups: int
    chains: int  # in each group
    warm_up_steps: int
    screen: Screen | None = None
    reshape: bool = True  # whether warm-up's own draws join the ensemble

    def warm_up(self, workers: Workers) -> Tuned:
        starts = np.resize(self.ensemble, (self.groups * self.chains, workers.parameters))
        state = (
            part.reshape(self.groups, self.chains, -1)
            for part in (starts, workers.evaluate(starts))
        )
        chains, seen = Chains(*state), [self.ensemble]
        move, rounds = ShapedMove.like(self.ensemble, 0.3), -(-self.warm_up_steps // ROUND)
        for done in range(1, rounds + 1):
            steps = Steps(move, ROUND, thin=2 * THIN, screen=self.screen)
            chains, history = workers.advance(steps, chains)
            factor = step_factor(
                history["accepted"].sum(), history["proposed"].sum(), done / rounds
            )
            move = replace(move, size=min(move.size * factor, 1.0))
            if self.reshape:
                seen.append(history["position"].reshape(-1, workers.parameters))
                move = ShapedMove.like(np.concatenate(seen), move.size)
        return Tuned(move, chains, self.screen)
