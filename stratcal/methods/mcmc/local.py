"""Runs a sampler's work in this process, and stores nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats, stacked
from stratcal.methods.mcmc.chains import Chains, Stretch, Target
from stratcal.problem.germs import stream


class LocalWorkers:
    def __init__(self, target: Target, parameters: int, seed: int) -> None:
        self.target, self.parameters, self.seed = target, parameters, seed
        self.likelihood = target.likelihood
        self.runs = self.failed = 0
        self.stretches = 0

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    def evaluate(self, points: Floats, coarse: bool = False) -> Floats:
        outputs = self._outputs(points, coarse)
        if not coarse:
            self.runs += len(points)
            self.failed += int(np.isinf(self.likelihood(outputs)).sum())
        return outputs

    def compute(self, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
        return function(*arguments)

    def advance(self, stretch: Stretch, chains: Chains) -> tuple[Chains, Arrays]:
        self.stretches += 1
        history = self._histories(stretch, chains)
        self.runs += int(history["runs"].sum())
        self.failed += int(history["failed"].sum())
        return Chains(history.pop("last_position"), history.pop("last_outputs")), history

    def _outputs(self, points: Floats, coarse: bool) -> Floats:
        return self.target.model(coarse)(points)

    def _histories(self, stretch: Stretch, chains: Chains) -> Arrays:
        groups = [
            stretch(self.target, *state, group_stream(self.seed, self.stretches, group))
            for group, state in enumerate(zip(*chains, strict=True))
        ]
        return stacked(groups)


def group_stream(seed: int, stretch: int, group: int) -> np.random.Generator:
    return np.random.default_rng([seed, stretch, group, 1])
