"""What samplers pass around, and what they may ask of whoever runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.problem.likelihood import Likelihood

# From points (members, parameters) to outputs (members, outputs); a failed run is a row of NaN.
Forward = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Target:
    forward: Forward
    likelihood: Likelihood
    coarse: Forward | None = None  # the same outputs, from the model's coarse grid

    def model(self, coarse: bool) -> Forward:
        if not coarse:
            return self.forward
        assert self.coarse, "the model has no coarse grid"
        return self.coarse


class Chains(NamedTuple):
    """The state of every chain. A group is one rank's task, and is evaluated as one batch."""

    position: Floats  # (groups, chains, parameters)
    outputs: Floats  # (groups, chains, outputs)


class Move(NamedTuple):
    position: Floats  # (movers, parameters)
    # log of prior(new) q(old | new) / (prior(old) q(new | old)); 0 if the proposal keeps the prior
    log_ratio: Floats
    kind: Ints | int = 0  # which of its variants made each move, for adaptation


class Proposal(Protocol):
    """A frozen dataclass of arrays and numbers, so that it can be sent and fingerprinted."""

    @property
    def kinds(self) -> int: ...

    @property
    def in_turn(self) -> bool:
        """Whether it reads the group's other chains, which must then move one at a time."""

    def __call__(
        self, position: Floats, movers: slice, step: int, rng: np.random.Generator
    ) -> Move:
        """A move for `position[movers]`, given the whole group's `position`."""


class Workers(Protocol):
    """Runs a sampler's work: in this process, or across a job that stores every result."""

    likelihood: Likelihood
    parameters: int
    runs: int  # of the full model, so far
    failed: int  # among those

    def stream(self, purpose: str) -> np.random.Generator:
        """The same numbers for the same purpose, whatever came before."""

    def evaluate(self, points: Floats, coarse: bool = False) -> Floats: ...

    def compute(self, function: Callable[..., Arrays], *arguments: Any) -> Arrays:
        """For a fit that is worth storing. The function is a module's own, and deterministic."""

    def advance(self, stretch: "Stretch", chains: Chains) -> tuple[Chains, Arrays]:
        """Every group's next state and history, the latter with groups as its first axis."""


class Stretch(Protocol):
    """Some steps of one group: a frozen dataclass, like a proposal."""

    @property
    def steps(self) -> int: ...

    def __call__(
        self, target: Target, position: Floats, outputs: Floats, rng: np.random.Generator
    ) -> Arrays:
        """A history that holds `last_position`, `last_outputs`, `runs` and `failed`."""
