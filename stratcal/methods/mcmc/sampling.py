"""Runs any sampler: warm-up, then stretches until the targets are met or the budget is spent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import gcd
from typing import Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.methods.mcmc.chains import Chains, Proposal, Workers
from stratcal.methods.mcmc.effective_size import mcse_mean
from stratcal.methods.mcmc.screen import Screen
from stratcal.methods.mcmc.stopping import Check, Stopping
from stratcal.methods.mcmc.transition import COUNTS, Steps

DRAWN = ("position", "outputs", "log_likelihood")
MOST_OUTPUT_VALUES = 40_000_000  # over all kept draws
LEAST_KEPT = 100  # draws of each chain that thinning leaves, however many chains there are


@dataclass(frozen=True)
class Tuned:
    """What warm-up leaves. Nothing adapts afterwards."""

    proposal: Proposal
    chains: Chains
    screen: Screen | None = None
    facts: Arrays = field(default_factory=dict)


class Sampler(Protocol):
    def warm_up(self, workers: Workers) -> Tuned: ...


@dataclass(frozen=True)
class Samples:
    position: Floats  # (chain, draw, parameter)
    outputs: Floats  # (chain, draw, output)
    log_likelihood: Floats  # (chain, draw), without the likelihood's constant
    group: Ints  # (chain,)
    thin: int  # steps from one draw to the next
    checks: list[Check]
    rhat: Floats  # (parameter,), like the next three
    ess_bulk: Floats
    ess_tail: Floats
    mcse: Floats  # of the mean, in standard normal coordinates
    counts: dict[str, int]  # `COUNTS`, after warm-up; but `failed` is among all runs
    runs: int  # of the full model, with those of warm-up
    budget_spent: bool  # before the stopping rule was met
    facts: Arrays


def sample(
    sampler: Sampler,
    workers: Workers,
    stopping: Stopping,
    watch: Callable[[Check], object] | None = None,
) -> Samples:
    """The budget and the targets decide where the chains end, and nothing else about them."""
    tuned = sampler.warm_up(workers)
    chains = tuned.chains
    groups, size, _ = chains.position.shape
    most_draws = min(stopping.most_draws, MOST_OUTPUT_VALUES // chains.outputs.shape[-1])
    trace = _Trace(max(most_draws // (groups * size), 2 * LEAST_KEPT))
    counts = dict.fromkeys(COUNTS, 0)
    checks: list[Check] = []
    iteration, due = 0, 0.0
    while True:
        trace.make_room(iteration + stopping.stretch)
        thin = gcd(trace.thin, stopping.stretch)
        steps = Steps(tuned.proposal, stopping.stretch, iteration, thin, screen=tuned.screen)
        chains, history = workers.advance(steps, chains)
        trace.add(history, iteration + np.arange(thin, stopping.stretch + 1, thin))
        iteration += stopping.stretch
        counts = {name: count + int(history[name].sum()) for name, count in counts.items()}
        # Chains that never reach the full model would never spend the budget.
        spent = workers.runs >= stopping.budget or iteration >= stopping.budget
        if iteration < due and not spent:
            continue
        draws = trace.joined()
        curves = draws["outputs"][..., workers.likelihood.output if stopping.variance else []]
        check, each = stopping.check(draws["position"], curves, groups, iteration, workers.runs)
        checks.append(check)
        if watch:
            watch(check)
        if spent or stopping.met(check):
            break
        due = stopping.next_check(check, groups * size)
    return Samples(
        **draws,
        **each,
        group=np.repeat(np.arange(groups), size),
        thin=trace.thin,
        checks=checks,
        mcse=mcse_mean(draws["position"]),
        counts=counts | {"failed": workers.failed},
        runs=workers.runs,
        budget_spent=not stopping.met(check),
        facts=tuned.facts,
    )


class _Trace:
    """Evenly spaced draws of every chain, never more than `most` of each."""

    def __init__(self, most: int) -> None:
        self.most, self.thin = most, 1
        self.iterations: Ints = np.zeros(0, int)
        self.parts: dict[str, list[Floats]] = {name: [] for name in DRAWN}

    def add(self, history: Arrays, iterations: Ints) -> None:
        kept = iterations % self.thin == 0
        self.iterations = np.append(self.iterations, iterations[kept])
        for name, parts in self.parts.items():
            parts.append(np.concatenate(history[name][:, kept].swapaxes(1, 2)))

    def make_room(self, last_iteration: int) -> None:
        while last_iteration // self.thin > self.most:
            self.thin *= 2
        kept = self.iterations % self.thin == 0
        if not kept.all():
            self.iterations = self.iterations[kept]
            self.parts = {name: [draws[:, kept]] for name, draws in self.joined().items()}

    def joined(self) -> Arrays:
        return {name: np.concatenate(parts, axis=1) for name, parts in self.parts.items()}
