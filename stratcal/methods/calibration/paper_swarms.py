"""The calibration of Patani et al. (2021): plain swarms on perturbed data, within the bounds."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, library
from stratcal.methods.calibration import swarm
from stratcal.methods.calibration.response import Response, leading_terms, squared_norm
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import from_normal

NORMAL_BOUND = 3.0  # the objective has no prior term to hold an unbounded parameter
NEGLIGIBLE = 0.05  # of the noise level of the most precise quantity
MAX_TERMS = 3_000
MAX_DIRECTIONS = 150


@dataclass(frozen=True, eq=False)
class PaperSwarms:
    """Minimises their equation 15: each quantity's mean square error over its squared range."""

    response: Response
    weights: Floats
    anomaly: Floats
    noise: Floats
    noise_level: float

    @staticmethod
    def of(
        expansion_of_data: Expansion, observed: Floats, errors: Floats, quantity: Ints
    ) -> "PaperSwarms":
        weights = np.empty(observed.size)
        for label in np.unique(quantity):
            data = quantity == label
            # A quantity seen once, or always the same, has no range; its error stands in.
            extent = max(np.ptp(observed[data]), errors[data].mean())
            weights[data] = 1 / (extent * np.sqrt(data.sum()))
        anomaly, noise = weights * (observed - expansion_of_data.mean), weights * errors
        levels = np.bincount(np.unique(quantity, return_inverse=True)[1], noise**2)
        matrix, negligible = np.diag(weights), NEGLIGIBLE * levels.min()
        terms = leading_terms(expansion_of_data, matrix, negligible, MAX_TERMS)
        response = Response.of(expansion_of_data, terms, matrix, negligible, MAX_DIRECTIONS)
        return PaperSwarms(response, weights, anomaly, noise, float(levels.sum()))

    def calibrate(
        self, swarms: int, particles: int, iterations: int, *rngs: np.random.Generator
    ) -> Arrays:
        """Each swarm's `germs`, `iterations` and `misfit`: equation 15 on its perturbed data.

        There are so many `swarms` for each stream.
        """
        xp, bounded = library(self.noise), self.response.bounded
        errors = swarm.drawn(lambda rng: rng.standard_normal((swarms, self.noise.size)), rngs, xp)
        perturbed = self.anomaly + self.noise * errors
        target, floor = self.response.project(perturbed)

        def objective(germs: Floats, running: Ints) -> Floats:
            return squared_norm(self.response(germs) - target[running, None]) + floor[running, None]

        bound = xp.asarray(np.where(bounded, 1.0, NORMAL_BOUND), np.float32)
        shape = swarms, particles, bounded.size
        normal = swarm.drawn(lambda rng: rng.standard_normal(shape, np.float32), rngs, xp)
        velocity = swarm.drawn(lambda rng: rng.random(shape, np.float32), rngs, xp)
        position = np.clip(from_normal(normal, xp.asarray(bounded)), -bound, bound)
        germs, misfit, taken = swarm.minimise(
            objective,
            swarm.start(position, velocity, *rngs),
            iterations,
            lambda state: state.leaders()[1] <= self.noise_level,
            bound,
        )
        return {"germs": germs.astype(np.float64), "misfit": misfit, "iterations": taken}
