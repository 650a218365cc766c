"""Particle swarms that ask and are told. Many independent swarms advance as one array."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from stratcal.arrays import Floats, Ints, Mask

# The constriction coefficients of Clerc and Kennedy (2002).
INERTIA = 0.7298
ATTRACTION = 1.49618


@dataclass(frozen=True, eq=False)
class Swarms:
    """Points are (swarms, particles, inputs), and values (swarms, particles)."""

    position: Floats
    velocity: Floats
    best_position: Floats
    best_value: Floats

    def leaders(self) -> tuple[Floats, Floats]:
        """The best point that each swarm has seen, and its value."""
        leader = np.arange(len(self.best_value)), self.best_value.argmin(axis=1)
        return self.best_position[leader], self.best_value[leader]

    def select(self, swarms: Mask) -> "Swarms":
        """The state of some of the swarms."""
        return Swarms(*(getattr(self, field.name)[swarms] for field in fields(self)))


def start(position: Floats, velocity: Floats) -> Swarms:
    """Swarms that are waiting to be told the values at `position`."""
    return Swarms(position, velocity, position, np.full(position.shape[:2], np.inf))


def propose(state: Swarms, rng: np.random.Generator, bound: Floats | None = None) -> Swarms:
    """Move every particle; the new `position` is to be evaluated. Particles stop at +-`bound`."""
    own, social = ATTRACTION * rng.random((2, *state.position.shape), np.float32)
    velocity = (
        INERTIA * state.velocity
        + own * (state.best_position - state.position)
        + social * (state.leaders()[0][:, None] - state.position)
    )
    position = state.position + velocity
    if bound is not None:
        # A soft bounce: particles that merely stopped would leave whole swarms stuck on a bound.
        velocity = np.where(np.abs(position) > bound, -0.5 * velocity, velocity)
        position = np.clip(position, -bound, bound)
    return replace(state, position=position, velocity=velocity)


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
    rng: np.random.Generator,
    bound: Floats | None = None,
) -> tuple[Floats, Floats, Ints]:
    """Each swarm's best point, its value and the iterations taken, from a `start`.

    `objective(position, swarms)` is given only the swarms that still run, and their indices.
    """
    running = np.arange(len(state.position))
    points, values = (each.copy() for each in state.leaders())
    taken = np.zeros(running.size, int)
    for iteration in range(iterations + 1):
        if iteration:
            state = propose(state, rng, bound)
        state = update(state, objective(state.position, running))
        points[running], values[running] = state.leaders()
        taken[running] = iteration
        if (done := converged(state)).all():
            break
        if done.any():
            state, running = state.select(~done), running[~done]
    return points, values, taken
