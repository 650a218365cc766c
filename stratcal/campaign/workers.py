"""Gives a sampler the whole job, and stores all that it asks for."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.calls import Call
from stratcal.campaign.runs import Runner
from stratcal.campaign.stretches import (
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
        return Call(function, arguments, name).stored(self.driver, self.stage.name)

    def advance(self, stretch: Stretch, chains: Chains) -> tuple[Chains, Arrays]:
        chains, history = super().advance(stretch, chains)
        failures = self.runners[0].failures
        if self.failed > failures.most_share * max(self.runs, FEWEST_RUNS_TO_JUDGE):
            sound = values_at(self.model, chains.position.reshape(-1, self.parameters))
            failures.refuse(self.stage.name, sound, self.runs)
        return chains, history

    def show_progress(self) -> None:
        failed = f" ({self.failed:,} failed)" * bool(self.failed)
        self.stage.note = f"{self.runs:,} runs{failed}, {self.diagnosis}"

    def _next(self, *step: Any) -> str:
        self.show_progress()
        self.history = fingerprint(self.history, outline(step), self.runs, self.failed)
        return self.history

    def _outputs(self, points: Floats, coarse: bool) -> Floats:
        return self.runners[coarse].for_chains(self.stage.name, values_at(self.model, points))

    def _histories(self, stretch: Stretch, chains: Chains) -> Arrays:
        name = self._next(stretch, chains)
        advance = Advance(stretch, chains, self.likelihood, self.seed, self.stretches)
        groups, size, _ = chains.position.shape
        if size * stretch.steps * self.run_seconds > LONGEST_STRETCH_SECONDS:
            return run_by_run(advance, self._outputs)
        work = GroupStretches(advance, self.models, name)
        history = self.driver.map(self.stage.name, work, np.arange(groups, dtype=float)[:, None])
        failures = (failure for text in history.pop("failures") for failure in json.loads(text))
        members = ((np.array(values), reason) for values, reason in failures)
        self.runners[0].failures.add(self.stage.name, members)
        return history
