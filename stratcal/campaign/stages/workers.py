"""Gives a sampler the whole job, and stores all that it asks for."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.running.calls import Call, stored_calls
from stratcal.campaign.running.runs import Runner, succeeded
from stratcal.campaign.stages.stretches import (
    Advance,
    GroupStretches,
    ModelOutputs,
    run_by_run,
    values_at,
)
from stratcal.methods import NUMERICS_VERSION
from stratcal.methods.mcmc.chains import Chains, Stretch, Target
from stratcal.methods.mcmc.local import LocalWorkers
from stratcal.methods.mcmc.sampling import Sampler
from stratcal.parallel.driver import Tolerance
from stratcal.problem.likelihood import Likelihood
from stratcal.store.fingerprint import fingerprint, outline
from stratcal.store.progress import Stage

LONGEST_STRETCH_SECONDS = 30.0  # all of which a kill may cost a rank
FEWEST_RUNS_TO_JUDGE = 200


class JobWorkers(LocalWorkers):
    """Work is named by its place in the sampler's history, not by the numbers that go into it.

    Those pass through BLAS on the root, so another kind of processor would find nothing stored.
    """

    def __init__(
        self,
        runners: list[Runner],
        likelihood: Likelihood,
        sampler: Sampler,
        stage: Stage,
        seed: int,
    ) -> None:
        """`runners` are the full model's, then any coarse model's."""
        self.runners, self.stage, self.diagnosis = runners, stage, "warming up"
        self.driver, problem = runners[0].driver, runners[0].problem
        self.failures = runners[0].failures
        self.model, self.run_seconds = problem.model, runners[0].seconds
        self.models = [
            ModelOutputs(runner.work, problem.observe, len(problem.outputs)) for runner in runners
        ]
        super().__init__(Target(self.models[0], likelihood), len(self.model.parameters), seed)
        priors = [parameter.prior.model_dump() for parameter in self.model.parameters.items]
        works = [runner.work.fingerprint for runner in runners]
        posterior = works, priors, problem.outputs, likelihood
        self.history = fingerprint(NUMERICS_VERSION, posterior, sampler, seed)

    def compute(self, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
        name = self._next(function.__name__, arguments)
        return stored_calls(self.driver, self.stage.name, [Call(function, arguments, name)])[0]

    def show_progress(self) -> None:
        failed = f" ({self.failed:,} failed)" * bool(self.failed)
        self.stage.note = f"{self.runs:,} runs{failed}, {self.diagnosis}"

    def _next(self, *step: Any) -> str:
        self.show_progress()
        self.history = fingerprint(self.history, outline(step), self.runs, self.failed)
        return self.history

    def _outputs(self, points: Floats, coarse: bool) -> Floats:
        outputs = self._run(False, coarse, points)
        if coarse:
            return outputs
        if self._calls_for_a_retry(int((~succeeded(outputs)).sum()), len(points)):
            outputs = self._run(True, coarse, points)
        sound = points[succeeded(outputs)]
        self._judge(len(points) - len(sound), len(points), sound)
        return outputs

    def _histories(self, stretch: Stretch, chains: Chains) -> Arrays:
        name = self._next(stretch, chains)
        advance = Advance(stretch, chains, self.likelihood, self.seed, self.stretches)
        history = self._stretch(False, advance, name)
        if self._calls_for_a_retry(history["failed"].sum(), history["runs"].sum()):
            history = self._stretch(True, advance, name)
        self._judge(history["failed"].sum(), history["runs"].sum(), chains.position)
        return history

    def _run(self, retry: bool, coarse: bool, points: Floats) -> Floats:
        values = values_at(self.model, points)
        return self.runners[coarse].for_chains(self.stage.name, values, retry)

    def _stretch(self, retry: bool, advance: Advance, name: str) -> Arrays:
        groups, size, _ = advance.chains.position.shape
        if size * advance.stretch.steps * self.run_seconds > LONGEST_STRETCH_SECONDS:
            return run_by_run(advance, partial(self._run, retry))
        work, rows = GroupStretches(advance, self.models, name), np.c_[np.arange(groups)]
        tolerance, least = Tolerance(afresh=retry), groups if work.together else 1
        found = self.driver.attempt(self.stage.name, work, rows, None, tolerance, least)
        texts = found.results.pop("failures")
        members = ((np.array(values), why) for text in texts for values, why in json.loads(text))
        self.failures.add(self.stage.name, members)
        return found.results

    def _are_too_many(self, failed: int, runs: int) -> bool:
        most = self.failures.most_share * max(self.runs + runs, FEWEST_RUNS_TO_JUDGE)
        return self.failed + failed > most

    def _calls_for_a_retry(self, failed: int, runs: int) -> bool:
        """Only what would stop the chains is tried again, so nothing that follows it is lost."""
        if again := self.failures.retry and self._are_too_many(failed, runs):
            self.failures.forget(self.stage.name)
        return again

    def _judge(self, failed: int, runs: int, sound: Floats) -> None:
        if failed and self._are_too_many(failed, runs):
            values = values_at(self.model, sound.reshape(-1, self.parameters))
            self.failures.refuse(self.stage.name, values, self.failed + failed, self.runs + runs)
