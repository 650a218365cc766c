"""The calibration of Patani et al. (2021): plain swarms on perturbed data, within the bounds."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.methods.calibration import swarm
from stratcal.methods.calibration.response import Response, leading_terms, squared_norm
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import draw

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
        self, swarms: int, particles: int, iterations: int, rng: np.random.Generator
    ) -> Arrays:
        """Each swarm's `germs`, `iterations` and `misfit`: equation 15 on its perturbed data."""
        perturbed = self.anomaly + self.noise * rng.standard_normal((swarms, self.noise.size))
        target, floor = self.response.project(perturbed)

        def objective(germs: Floats, running: Ints) -> Floats:
            return squared_norm(self.response(germs) - target[running, None]) + floor[running, None]

        bound = np.where(self.response.bounded, 1.0, NORMAL_BOUND).astype(np.float32)
        position = draw(swarms * particles, self.response.bounded, rng).reshape(
            swarms, particles, -1
        )
        position = np.clip(position.astype(np.float32), -bound, bound)
        germs, misfit, taken = swarm.minimise(
            objective,
            swarm.start(position, rng.random(position.shape, np.float32)),
            iterations,
            lambda state: state.leaders()[1] <= self.noise_level,
            rng,
            bound,
        )
        return {"germs": germs.astype(np.float64), "misfit": misfit, "iterations": taken}
