"""The default calibration: randomised maximum likelihood by preconditioned swarms."""

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask
from stratcal.methods.calibration import swarm
from stratcal.methods.calibration.gauss_newton import descend
from stratcal.methods.calibration.response import Response, leading_terms, squared_norm
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import from_normal

# These three are in units of chi-square, in which one posterior standard deviation costs 1.
NEGLIGIBLE = 0.005
DESCENT_TOLERANCE = 0.01
SWARM_TOLERANCE = 0.2
DESCENT_STEPS = 30
MAX_TERMS = 1_000
MAX_DIRECTIONS = 120


class PosteriorSwarms:
    """Each swarm fits its own perturbed data, starting from its own draw of the prior's mean.

    For a linear model the results are exact posterior draws. A plain swarm stalls in the narrow
    valleys that informative data make, so each one starts around a Gauss-Newton estimate and moves
    in coordinates in which the posterior, linearised there, is round.
    """

    def __init__(self, expansion_of_data: Expansion, observed: Floats, covariance: Floats) -> None:
        expansion = expansion_of_data
        terms = leading_terms(expansion, _whitener(covariance), NEGLIGIBLE, MAX_TERMS)
        # What the dropped terms would add counts as error, so dropping them narrows no band.
        dropped = np.delete(expansion.coefficients * expansion.varying[:, None], terms, axis=0)
        whitener = _whitener(covariance + dropped.T @ dropped)
        self.bounded = expansion.bounded
        self.data = observed.size
        self.response = Response(expansion, terms, whitener, NEGLIGIBLE, MAX_DIRECTIONS)
        self.target, self.floor = self.response.project(whitener @ (observed - expansion.mean))

    def calibrate(
        self, swarms: int, particles: int, iterations: int, rng: np.random.Generator
    ) -> Arrays:
        """Each swarm's `germs`, `iterations` and `misfit`.

        The misfit is chi-square per datum against the unperturbed data: about 1 for a good fit.
        """
        inputs = self.bounded.size
        # Noise with the whole covariance is standard normal once whitened.
        target = self.target + rng.standard_normal((swarms, self.target.size), np.float32)
        prior_mean = rng.standard_normal((swarms, inputs), np.float32)

        def residuals(normal: Floats, running: Ints) -> Floats:
            normal = normal.astype(np.float32, copy=False)
            data = self.response(from_normal(normal, self.bounded)) - target[running, None]
            return np.concatenate([data, normal - prior_mean[running, None]], axis=-1)

        # Two starts, since one descent can end in a poor local minimum.
        starts = np.vstack([prior_mean, np.zeros((swarms, inputs))])
        ends, values, curvature = descend(
            lambda normal, running: residuals(normal, running % swarms),
            starts,
            DESCENT_STEPS,
            DESCENT_TOLERANCE,
        )
        better = np.arange(swarms) + swarms * (values[swarms:] < values[:swarms])
        centre = ends[better, None].astype(np.float32)
        axes = np.linalg.inv(np.linalg.cholesky(curvature[better])).astype(np.float32)

        def objective(position: Floats, running: Ints) -> Floats:
            return squared_norm(residuals(centre[running] + position @ axes[running], running))

        position, velocity = rng.standard_normal((2, swarms, particles, inputs), np.float32)
        position[:, 0] = 0
        state = swarm.start(position, velocity)
        best, _, taken = swarm.minimise(objective, state, iterations, _gathered, rng)
        normal = (centre + best[:, None] @ axes)[:, 0].astype(np.float64)
        germs = from_normal(normal, self.bounded)
        misfit = (squared_norm(self.response(germs) - self.target) + self.floor) / self.data
        return {"germs": germs, "misfit": misfit, "iterations": taken}


def _whitener(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance))


def _gathered(state: swarm.Swarms) -> Mask:
    """Swarms in which the better half of the particles have all but caught up with the leader."""
    ranked = np.sort(state.best_value, axis=1)
    return ranked[:, ranked.shape[1] // 2] - ranked[:, 0] < SWARM_TOLERANCE
