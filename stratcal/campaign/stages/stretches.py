"""Two ways to advance groups of chains across a job. Both give the same bits."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats, stacked
from stratcal.campaign.running.simulation import Simulation
from stratcal.methods.mcmc.chains import Chains, Stretch, Target
from stratcal.methods.mcmc.local import group_stream
from stratcal.parallel.lockstep import Ask, in_lockstep
from stratcal.problem.germs import from_normal
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Model

Forward = Callable[[bool, Floats], Floats]  # is told whether the coarse model is meant
Failure = tuple[list[float], str]


def values_at(model: Model, scores: Floats) -> Floats:
    return model.parameters.values(from_normal(scores, model.parameters.bounded))


@dataclass(frozen=True)
class ModelOutputs:
    """From standard normal scores to outputs, on the rank that calls it."""

    work: Simulation
    observe: Callable[[Arrays], Floats]
    outputs: int
    failures: dict[bytes, Failure] = field(default_factory=dict)  # by the scores

    def __call__(self, scores: Floats) -> Floats:
        values = values_at(self.work.model, scores)
        records, failures = self.work(values)
        if not failures:
            return self.observe(records)
        for at, reason in failures.items():
            self.failures[scores[at].tobytes()] = values[at].tolist(), reason
        outputs = np.full((len(values), self.outputs), np.nan)
        if len(failures) < len(values):
            outputs[np.delete(np.arange(len(values)), list(failures))] = self.observe(records)
        return outputs

    def failures_among(self, scores: Floats, outputs: Floats) -> list[Failure]:
        suspects = scores[np.isnan(outputs[:, 0])] if self.failures else ()
        return [self.failures[key] for row in suspects if (key := row.tobytes()) in self.failures]


@dataclass(frozen=True)
class Advance:
    """One stretch of every group."""

    stretch: Stretch
    chains: Chains
    likelihood: Likelihood
    seed: int
    number: int

    def group(self, index: int, forward: Forward) -> Arrays:
        target = Target(partial(forward, False), self.likelihood, partial(forward, True))
        state = self.chains.position[index], self.chains.outputs[index]
        return self.stretch(target, *state, group_stream(self.seed, self.number, index))


@dataclass(frozen=True)
class GroupStretches:
    """For a quick model: a rank takes a group's whole stretch. A row is the group's number."""

    advance: Advance
    models: list[ModelOutputs]  # the fine one, then any coarse one
    fingerprint: str

    @property
    def together(self) -> bool:
        """Whether a task's groups share each launch."""
        return self.models[0].work.device == "cuda"

    def __call__(self, rows: Floats) -> Arrays:
        for model in self.models:
            model.failures.clear()
        groups = [partial(self._group, int(row)) for row in rows[:, 0]]
        if self.together:
            return _in_step(groups, self._outputs)
        return stacked([group(self._outputs) for group in groups])

    def _outputs(self, coarse: bool, scores: Floats) -> Floats:
        return self.models[coarse](scores)

    def _group(self, index: int, forward: Forward) -> Arrays:
        failures = []

        def noting(coarse: bool, scores: Floats) -> Floats:
            outputs = forward(coarse, scores)
            failures.extend(self.models[coarse].failures_among(scores, outputs))
            return outputs

        history = self.advance.group(index, noting)
        return history | {"failures": np.array(json.dumps(failures).encode())}


def run_by_run(advance: Advance, forward: Forward) -> Arrays:
    """For a slow model: the root steps all groups, and each run is a stored task of its own."""
    groups = range(len(advance.chains.position))
    return _in_step([partial(advance.group, index) for index in groups], forward)


def _in_step(groups: Sequence[Callable[[Forward], Arrays]], forward: Forward) -> Arrays:
    def asking(group: Callable[[Forward], Arrays], ask: Ask) -> Arrays:
        return group(lambda coarse, scores: ask((coarse, scores)))

    def answer(coarse: bool, asked: list[Floats]) -> Floats:
        return forward(coarse, np.concatenate(asked))

    return stacked(in_lockstep([partial(asking, group) for group in groups], answer))
