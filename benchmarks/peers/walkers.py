"""emcee, vectorised and with its DE move, which is its fastest on all of these."""

import emcee
import numpy as np
from harness.functions import VARIANCES, axes
from harness.problems import ERROR
from harness.processes import timed

import stratcal
from stratcal.methods.mcmc.effective_size import bulk_ess, tail_ess

THIN = 10


def _sample(log_posterior, start, warm_up, steps, seed):
    """Seconds of warm-up, seconds for each effective sample after it, and the draws."""
    moves = emcee.moves.DEMove()
    sampler = emcee.EnsembleSampler(*start.shape, log_posterior, moves=moves, vectorize=True)
    state = emcee.State(start, random_state=np.random.RandomState(seed).get_state())
    warming, state = timed(sampler.run_mcmc, state, warm_up, store=False)
    seconds, _ = timed(sampler.run_mcmc, state, steps // THIN, thin_by=THIN)
    draws = sampler.get_chain().swapaxes(0, 1)
    size = min(bulk_ess(draws).min(), tail_ess(draws).min())
    return warming, seconds / size, draws.reshape(-1, start.shape[1])


def gaussian(seed, walker_counts, warm_up, steps):
    precision, rng = axes(seed) / VARIANCES @ axes(seed).T, np.random.default_rng(seed)

    def log_posterior(points):
        return -0.5 * np.sum(points @ precision * points, axis=1)

    starts = (rng.standard_normal((walkers, VARIANCES.size)) for walkers in walker_counts)
    return [_sample(log_posterior, start, warm_up, steps, seed) for start in starts]


def on_surrogate(out, model, start, warm_up, steps):
    """It is given calibrated members to start from, as stratcal's chains are."""
    surrogate = stratcal.load_surrogate(out)
    variance = ERROR**2 + surrogate.error["y"].values ** 2

    def log_posterior(points):
        squares = (surrogate.array(points.clip(-1, 1)) - model.observed) ** 2 / variance
        return np.where(abs(points).max(axis=1) <= 1, -0.5 * squares.sum(axis=1), -np.inf)

    log_posterior(start)  # loads its compiled code
    return _sample(log_posterior, start, warm_up, steps, model.seed)
