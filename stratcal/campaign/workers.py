"""Gives a sampler the whole job: stretches of chains go to ranks, and every result is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats, stacked
from stratcal.backends.devices import Device
from stratcal.campaign.calls import stored_call
from stratcal.campaign.runs import Runner
from stratcal.methods import NUMERICS_VERSION
from stratcal.methods.mcmc.chains import Chains, Stretch, Target
from stratcal.methods.mcmc.local import LocalWorkers, group_stream
from stratcal.problem.germs import from_normal
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Model
from stratcal.store.fingerprint import fingerprint
from stratcal.store.progress import Stage


@dataclass(frozen=True)
class ModelOutputs:
    """From standard normal scores to outputs, on the rank that calls it."""

    model: Model
    observe: Callable[[Arrays], Floats]
    device: Device

    def __call__(self, scores: Floats) -> Floats:
        return self.observe(self.model.simulate(values_at(self.model, scores), self.device))


def values_at(model: Model, scores: Floats) -> Floats:
    return model.parameters.values(from_normal(scores, model.parameters.bounded))


@dataclass(frozen=True)
class GroupStretches:
    """A row is a group's number, then its chains' positions, then their outputs."""

    stretch: Stretch
    target: Target
    shape: tuple[int, int]  # of a group's positions
    seed: int
    number: int
    fingerprint: str

    def __call__(self, rows: Floats) -> Arrays:
        histories = []
        for row in rows:
            position, outputs = np.split(row[1:], [np.prod(self.shape)])
            state = position.reshape(self.shape), outputs.reshape(self.shape[0], -1)
            rng = group_stream(self.seed, self.number, int(row[0]))
            histories.append(self.stretch(self.target, *state, rng))
        return stacked(histories)


class JobWorkers(LocalWorkers):
    def __init__(
        self, fine: Runner, coarse: Runner | None, likelihood: Likelihood, stage: Stage, seed: int
    ) -> None:
        problem, parameters = fine.problem, fine.problem.model.parameters
        self.driver, self.stage, self.runners = fine.driver, stage, (fine, coarse)
        self.diagnosis = "warming up"
        forward, cheap = (
            ModelOutputs(runner.work.model, problem.observe, runner.work.device) if runner else None
            for runner in self.runners
        )
        assert forward
        super().__init__(Target(forward, likelihood, cheap), len(parameters), seed)
        priors = [parameter.prior.model_dump() for parameter in parameters.items]
        models = [runner and runner.work.fingerprint for runner in self.runners]
        self.posterior = fingerprint(NUMERICS_VERSION, models, priors, problem.outputs, likelihood)

    def compute(self, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
        self.show_progress()
        return stored_call(self.driver, self.stage.name, function, *arguments)

    def show_progress(self) -> None:
        self.stage.note = f"{self.runs:,} runs, {self.diagnosis}"

    def _outputs(self, points: Floats, coarse: bool) -> Floats:
        runner = self.runners[coarse]
        assert runner
        return runner.attempt(self.stage.name, values_at(runner.work.model, points))

    def _histories(self, stretch: Stretch, chains: Chains) -> Arrays:
        self.show_progress()
        groups, size, parameters = chains.position.shape
        name = fingerprint(self.posterior, stretch, size, self.seed, self.stretches)
        work = GroupStretches(
            stretch, self.target, (size, parameters), self.seed, self.stretches, name
        )
        rows = np.column_stack([np.arange(groups), *(part.reshape(groups, -1) for part in chains)])
        return self.driver.map(self.stage.name, work, rows, batch=1)
