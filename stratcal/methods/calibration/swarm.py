"""Particle swarms that ask and are told. Many independent swarms advance as one array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, library

# The constriction coefficients of Clerc and Kennedy (2002).
INERTIA = 0.7298
ATTRACTION = 1.49618
# Each coordinate of each particle has two congruential generators of its own, seeded by its group's
# stream. They run alike on any device, and owe nothing to which other swarms are in the array.
MULTIPLIER, INCREMENT = np.uint32(1664525), np.uint32(1013904223)


@dataclass(frozen=True, eq=False)
class Swarms:
    """Points are (swarms, particles, inputs), and values (swarms, particles)."""

    position: Floats
    velocity: Floats
    best_position: Floats
    best_value: Floats
    dice: Ints  # (swarms, 2, particles, inputs), the state of those generators

    def leaders(self) -> tuple[Floats, Floats]:
        """The best point that each swarm has seen, and its value."""
        swarms = library(self.dice).arange(len(self.dice))
        leader = swarms, self.best_value.argmin(axis=1)
        return self.best_position[leader], self.best_value[leader]

    def select(self, swarms: Ints) -> "Swarms":
        """The state of some of the swarms."""
        return Swarms(*(getattr(self, field.name)[swarms] for field in fields(self)))


def drawn(
    draw: Callable[[np.random.Generator], Any], rngs: Sequence[np.random.Generator], xp: Any
) -> Any:
    """Each group's draw from its own stream, as one array of the library `xp`."""
    return xp.asarray(np.concatenate([draw(rng) for rng in rngs]))


def start(position: Floats, velocity: Floats, *rngs: np.random.Generator) -> Swarms:
    """Swarms that wait to be told the values at `position`, in an equal group for each stream."""
    xp, shape = library(position), (len(position) // len(rngs), 2, *position.shape[1:])
    dice = drawn(lambda rng: rng.integers(1 << 32, size=shape, dtype=np.uint32), rngs, xp)
    return Swarms(position, velocity, position, xp.full(position.shape[:2], np.inf), dice)


def propose(state: Swarms, bound: Floats | None = None) -> Swarms:
    """Move every particle; the new `position` is to be evaluated. Particles stop at +-`bound`."""
    dice = state.dice * MULTIPLIER + INCREMENT
    pulls = dice.astype(np.float32) * (ATTRACTION / 2**32)
    velocity = (
        INERTIA * state.velocity
        + pulls[:, 0] * (state.best_position - state.position)
        + pulls[:, 1] * (state.leaders()[0][:, None] - state.position)
    )
    position = state.position + velocity
    if bound is not None:
        # A soft bounce: particles that merely stopped would leave whole swarms stuck on a bound.
        velocity = np.where(np.abs(position) > bound, -0.5 * velocity, velocity)
        position = np.clip(position, -bound, bound)
    return replace(state, position=position, velocity=velocity, dice=dice)


def update(state: Swarms, values: Floats) -> Swarms:
    """Take in the values at `position`. NaN, as from a failed run, is never a best."""
    better = values < state.best_value
    return replace(
        state,
        best_position=np.where(better[..., None], state.position, state.best_position),
        best_value=np.where(better, values, state.best_value),
    )


def minimise(
    objective: Callable[[Floats, Ints], Floats],
    state: Swarms,
    iterations: int,
    converged: Callable[[Swarms], Mask],
    bound: Floats | None = None,
) -> tuple[Floats, Floats, Ints]:
    """Each swarm's best point, its value and the iterations taken, from a `start`.

    `objective(position, swarms)` is given only the swarms that still run, and their indices.
    """
    running = library(state.position).arange(len(state.position))
    points, values = state.leaders()
    taken = np.zeros_like(running)
    for iteration in range(iterations + 1):
        if iteration:
            state = propose(state, bound)
        state = update(state, objective(state.position, running))
        going = np.flatnonzero(~converged(state))  # the one wait for a GPU
        if going.size < running.size or iteration == iterations:
            points[running], values[running] = state.leaders()
            taken[running] = iteration
            state, running = state.select(going), running[going]
        if not running.size:
            break
    return points, values, taken
