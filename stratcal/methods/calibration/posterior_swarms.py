"""The default calibration: randomised maximum likelihood by preconditioned swarms."""

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask
from stratcal.methods.calibration import swarm
from stratcal.methods.calibration.gauss_newton import descend
from stratcal.methods.calibration.response import squared_norm
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior

# These two are in units of chi-square, in which one posterior standard deviation costs 1.
DESCENT_TOLERANCE = 0.01
SWARM_TOLERANCE = 0.2
DESCENT_STEPS = 30


def posterior_swarms(
    posterior: SurrogatePosterior,
    swarms: int,
    particles: int,
    iterations: int,
    rng: np.random.Generator,
) -> Arrays:
    """Each swarm's standard `normal` scores, `iterations` and `misfit`.

    It fits its own perturbed data, starting from its own draw of the prior's mean. For a linear
    model the results are exact posterior draws. A plain swarm stalls in the narrow valleys that
    informative data make, so each one starts around a Gauss-Newton estimate and moves in
    coordinates in which the posterior, linearised there, is round.
    """
    inputs = posterior.inputs
    # Noise with the whole covariance is standard normal once whitened.
    target = posterior.target + rng.standard_normal((swarms, posterior.target.size), np.float32)
    prior_mean = rng.standard_normal((swarms, inputs), np.float32)

    def residuals(normal: Floats, running: Ints) -> Floats:
        normal = normal.astype(np.float32, copy=False)
        data = posterior.respond(normal) - target[running, None]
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
    return {"normal": normal, "misfit": posterior.misfit(normal), "iterations": taken}


def _gathered(state: swarm.Swarms) -> Mask:
    """Swarms in which the better half of the particles have all but caught up with the leader."""
    ranked = np.sort(state.best_value, axis=1)
    return ranked[:, ranked.shape[1] // 2] - ranked[:, 0] < SWARM_TOLERANCE
