"""The tracer example as a practised user would script it with emcee. It draws no report."""

import runpy

import emcee
import numpy as np

WALKERS, WARM_UP, THIN = 256, 200, 5
LOW, HIGH = np.log([[0.1, 0.005], [20, 10]])


def fit(folder, steps, seed):
    """Draws of velocity and dispersion, by walker."""
    breakthrough = runpy.run_path(folder / "column.py")["breakthrough"]
    time, observed = np.loadtxt(folder / "breakthrough.csv", delimiter=",", skiprows=1).T

    def log_posterior(logs):
        # The errors' unknown size is integrated out.
        squares = np.sum((breakthrough(*np.exp(logs).T, 11, time) - observed) ** 2, axis=1)
        inside = ((logs > LOW) & (logs < HIGH)).all(axis=1)
        return np.where(inside, -len(time) / 2 * np.log(squares), -np.inf)

    trials = np.random.default_rng(seed).uniform(LOW, HIGH, (20 * WALKERS, 2))
    start = trials[np.argsort(-log_posterior(trials))[:WALKERS]]
    moves = emcee.moves.DEMove()
    sampler = emcee.EnsembleSampler(WALKERS, 2, log_posterior, moves=moves, vectorize=True)
    state = emcee.State(start, random_state=np.random.RandomState(seed).get_state())
    sampler.run_mcmc(sampler.run_mcmc(state, WARM_UP, store=False), steps // THIN, thin_by=THIN)
    return np.exp(sampler.get_chain().swapaxes(0, 1))
