"""Accept or reject, for every proposal and both stages."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask
from stratcal.methods.mcmc.chains import Proposal, Target
from stratcal.methods.mcmc.screen import Screen

COUNTS = ("proposed", "screened_in", "accepted", "runs", "coarse_runs", "failed")


@dataclass(frozen=True)
class Steps:
    proposal: Proposal
    steps: int
    first_step: int = 0
    thin: int = 1
    power: float = 1.0  # of the likelihood
    screen: Screen | None = None
    keep_trials: bool = False
    jump_unit: Floats | float = 1.0  # by parameter; `kind_jump` sums squared jumps in these units

    def __call__(
        self, target: Target, position: Floats, outputs: Floats, rng: np.random.Generator
    ) -> Arrays:
        walk = _Walk(self, target, position, outputs, rng)
        fine, chains = walk.fine, len(position)
        turns = [slice(i, i + 1) for i in range(chains)] if self.proposal.in_turn else [slice(None)]
        draws = self.steps // self.thin
        history: Arrays = {
            "position": np.empty((draws, *position.shape)),
            "outputs": np.empty((draws, *outputs.shape), np.float32),
            "log_likelihood": np.empty((draws, chains)),
        }
        if self.keep_trials:
            history["trial_position"] = np.full((self.steps, *position.shape), np.nan)
            history["trial_outputs"] = np.full((self.steps, *outputs.shape), np.nan)
        for step in range(self.steps):
            for movers in turns:
                walk.step(movers, step)
                if self.keep_trials:
                    ran, points, results = fine.last_trial
                    history["trial_position"][step, movers][ran] = points[ran]
                    history["trial_outputs"][step, movers] = results
            if (step + 1) % self.thin == 0:
                history["position"][step // self.thin] = fine.position
                history["outputs"][step // self.thin] = fine.outputs
                history["log_likelihood"][step // self.thin] = fine.score
        history["last_position"], history["last_outputs"] = fine.position, fine.outputs
        return history | walk.tally()


class _Stage:
    """A group's chains as one model sees them."""

    def __init__(
        self,
        model: Callable[[Floats], Floats],
        log_likelihood: Callable[[Floats], Floats],
        position: Floats,
        outputs: Floats,
    ) -> None:
        self.model, self.log_likelihood = model, log_likelihood
        self.position, self.outputs = position.copy(), outputs.astype(float)
        self.score = log_likelihood(self.outputs)
        self.runs = self.failed = 0

    def judge(
        self, movers: slice, points: Floats, log_ratio: Floats, power: float, bar: Floats
    ) -> Mask:
        """Moves the chains whose log Metropolis-Hastings ratio exceeds `bar`, and says which."""
        ran = log_ratio > -np.inf
        runs = int(np.count_nonzero(ran))
        if runs == len(points):
            outputs = self.model(points)
        else:
            outputs = np.full((len(points), self.outputs.shape[1]), np.nan)
            if runs:
                outputs[ran] = self.model(points[ran])
        score = self.log_likelihood(outputs)
        sound = ran & np.isfinite(score)
        # Masked first, so that no infinity meets a power of 0 or another infinity.
        gain = np.where(sound, score, 0.0) - self.score[movers]
        accepted = sound & (power * gain + log_ratio > bar)
        np.copyto(self.position[movers], points, where=accepted[:, None])
        np.copyto(self.outputs[movers], outputs, where=accepted[:, None])
        np.copyto(self.score[movers], score, where=accepted)
        self.runs += runs
        self.failed += runs - int(np.count_nonzero(sound))
        self.last_trial = ran, points, outputs
        return accepted


class _Walk:
    """One group during one stretch."""

    def __init__(
        self,
        plan: Steps,
        target: Target,
        position: Floats,
        outputs: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.plan, self.rng = plan, rng
        self.fine = self.first = _Stage(target.forward, target.likelihood, position, outputs)
        if screen := plan.screen:
            model = partial(screen.residuals, target)
            self.first = _Stage(model, screen.log_likelihood, position, model(position))
            self.first.runs = len(position)
        shape = (plan.steps, screen.steps if screen else 1, len(position))
        self.bar = -rng.standard_exponential(shape)
        self.kind: Ints = np.zeros(shape, int)
        self.passed, self.jump = np.zeros(shape, bool), np.zeros(shape)
        self.accepted = np.zeros((plan.steps, len(position)), bool)

    def step(self, movers: slice, step: int) -> None:
        plan, first, fine = self.plan, self.first, self.fine
        if first is fine:
            self.accepted[step, movers] = self._propose(movers, step, 0)
            return
        before = first.score[movers].copy()
        for inner in range(self.kind.shape[1]):
            self._propose(movers, step, inner)
        # The first stage is a proposal that is reversible under its own posterior.
        moved = self.passed[step, :, movers].any(axis=0)
        log_ratio = np.where(moved, plan.power * (before - first.score[movers]), -np.inf)
        bar = -self.rng.standard_exponential(len(before))
        accepted = fine.judge(movers, first.position[movers], log_ratio, plan.power, bar)
        self.accepted[step, movers] = accepted
        first.position[movers] = fine.position[movers]
        np.copyto(first.score[movers], before, where=~accepted)

    def _propose(self, movers: slice, step: int, inner: int) -> Mask:
        # Inner steps share one step number: a sequence of different moves is not reversible.
        plan, position, at = self.plan, self.first.position, (step, inner, movers)
        move = plan.proposal(position, movers, plan.first_step + step, self.rng)
        jump = (move.position - position[movers]) / plan.jump_unit
        passed = self.first.judge(movers, move.position, move.log_ratio, plan.power, self.bar[at])
        self.kind[at], self.passed[at] = move.kind, passed
        self.jump[at] = np.einsum("ij,ij->i", jump, jump)
        return passed

    def tally(self) -> Arrays:
        screened = self.first is not self.fine
        counts = (
            self.accepted.size,
            self.passed.any(axis=1).sum() if screened else self.accepted.size,
            self.accepted.sum(),
            self.fine.runs,
            self.first.runs if screened else 0,
            self.fine.failed,
        )
        kept, kinds = self.passed & self.accepted[:, None], self.plan.proposal.kinds
        return {name: np.array(n, np.int64) for name, n in zip(COUNTS, counts, strict=True)} | {
            "kind_tried": np.bincount(self.kind.ravel(), minlength=kinds),
            "kind_accepted": np.bincount(self.kind[kept], minlength=kinds),
            "kind_jump": np.bincount(self.kind[kept], self.jump[kept], kinds).astype(float),
        }
