"""The default calibration: randomised maximum likelihood by preconditioned swarms."""

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints, Mask, library
from stratcal.methods.calibration import swarm
from stratcal.methods.calibration.gauss_newton import Perturbed, descend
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
    *rngs: np.random.Generator,
) -> Arrays:
    """Each swarm's standard `normal` scores, `iterations` and `misfit`; so many for each stream.

    It fits its own perturbed data, starting from its own draw of the prior's mean. For a linear
    model the results are exact posterior draws. A plain swarm stalls in the narrow valleys that
    informative data make, so each one starts around a Gauss-Newton estimate and moves in
    coordinates in which the posterior, linearised there, is round.
    """
    xp, inputs, count = library(posterior.target), posterior.inputs, swarms * len(rngs)

    def standard(*shape: int) -> Floats:
        return swarm.drawn(lambda rng: rng.standard_normal((swarms, *shape), np.float32), rngs, xp)

    # Noise with the whole covariance is standard normal once whitened.
    target, prior_mean = posterior.target + standard(posterior.target.size), standard(inputs)
    # Two starts, since one descent can end in a poor local minimum.
    problems = Perturbed(posterior, np.vstack([target] * 2), np.vstack([prior_mean] * 2))
    starts = np.vstack([prior_mean, np.zeros_like(prior_mean)])
    ends, values, curvature = descend(problems, starts, DESCENT_STEPS, DESCENT_TOLERANCE)
    better = xp.arange(count) + count * (values[count:] < values[:count])
    centre = ends[better][:, None]
    axes = np.linalg.inv(np.linalg.cholesky(curvature[better])).astype(np.float32)

    def objective(position: Floats, running: Ints) -> Floats:
        return problems.squares(centre[running] + position @ axes[running], running)

    position, velocity = standard(particles, inputs), standard(particles, inputs)
    position[:, 0] = 0
    state = swarm.start(position, velocity, *rngs)
    best, _, taken = swarm.minimise(objective, state, iterations, _gathered)
    normal = (centre + best[:, None] @ axes)[:, 0].astype(np.float64)
    return {"normal": normal, "misfit": posterior.misfit(normal), "iterations": taken}


def _gathered(state: swarm.Swarms) -> Mask:
    """Swarms in which the better half of the particles have all but caught up with the leader."""
    ranked = np.sort(state.best_value, axis=1)
    return ranked[:, ranked.shape[1] // 2] - ranked[:, 0] < SWARM_TOLERANCE
