"""Two ways to advance groups of chains across a job. Both give the same bits."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats, stacked
from stratcal.campaign.simulation import Simulation
from stratcal.methods.mcmc.chains import Chains, Stretch, Target
from stratcal.methods.mcmc.local import group_stream
from stratcal.parallel.lockstep import Ask, in_lockstep
from stratcal.problem.germs import from_normal
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Model


def values_at(model: Model, scores: Floats) -> Floats:
    return model.parameters.values(from_normal(scores, model.parameters.bounded))


@dataclass(frozen=True)
class ModelOutputs:
    """From standard normal scores to outputs, on the rank that calls it."""

    work: Simulation
    observe: Callable[[Arrays], Floats]
    outputs: int
    failures: list[tuple[list[float], str]] = field(default_factory=list)

    def __call__(self, scores: Floats) -> Floats:
        values = values_at(self.work.model, scores)
        records, failures = self.work(values)
        if not failures:
            return self.observe(records)
        self.failures.extend((values[at].tolist(), reason) for at, reason in failures.items())
        outputs = np.full((len(values), self.outputs), np.nan)
        if len(failures) < len(values):
            outputs[np.delete(np.arange(len(values)), list(failures))] = self.observe(records)
        return outputs


@dataclass(frozen=True)
class Advance:
    """One stretch of every group."""

    stretch: Stretch
    chains: Chains
    likelihood: Likelihood
    seed: int
    number: int

    def group(self, index: int, forward: Callable[[bool, Floats], Floats]) -> Arrays:
        """`forward` is told whether the coarse model is meant."""
        target = Target(partial(forward, False), self.likelihood, partial(forward, True))
        state = self.chains.position[index], self.chains.outputs[index]
        return self.stretch(target, *state, group_stream(self.seed, self.number, index))


@dataclass(frozen=True)
class GroupStretches:
    """For a quick model: a rank takes a group's whole stretch. A row is the group's number."""

    advance: Advance
    models: list[ModelOutputs]  # the fine one, then any coarse one
    fingerprint: str

    def __call__(self, rows: Floats) -> Arrays:
        return stacked([self._group(int(row)) for row in rows[:, 0]])

    def _group(self, index: int) -> Arrays:
        for model in self.models:
            model.failures.clear()
        history = self.advance.group(index, lambda coarse, scores: self.models[coarse](scores))
        failures = [failure for model in self.models for failure in model.failures]
        return history | {"failures": np.array(json.dumps(failures).encode())}


def run_by_run(advance: Advance, evaluate: Callable[[Floats, bool], Floats]) -> Arrays:
    """For a slow model: the root steps all groups, and each run is a stored task of its own."""

    def group(index: int, ask: Ask) -> Arrays:
        return advance.group(index, lambda coarse, scores: ask((coarse, scores)))

    def answer(coarse: bool, asked: list[Floats]) -> Floats:
        return evaluate(np.concatenate(asked), coarse)

    groups = range(len(advance.chains.position))
    return stacked(in_lockstep([partial(group, index) for index in groups], answer))
