"""Markov chains on the surrogate's posterior, which they sample exactly."""

from dataclasses import replace

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods.calibration.hamiltonian import Hamiltonian
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior
from stratcal.methods.mcmc.chains import Target
from stratcal.methods.mcmc.local import LocalWorkers
from stratcal.methods.mcmc.sampling import sample
from stratcal.methods.mcmc.stopping import Stopping
from stratcal.problem.likelihood import Likelihood

CHAINS = 32
STRETCH = 256
KEPT_DRAWS = 16_384
MOVE_COST = 3  # in runs of the budget; a move takes many gradients


def surrogate_chains(
    posterior: SurrogatePosterior, starts: Floats, members: int, stopping: Stopping, seed: int
) -> Arrays:
    """Evenly spaced draws as `normal` scores, their `misfit`, and the last diagnostics."""
    size = posterior.target.size
    likelihood = Likelihood(np.arange(size), posterior.target.astype(float), np.ones(size))
    workers = LocalWorkers(Target(posterior.respond, likelihood), posterior.inputs, seed)
    most = max(KEPT_DRAWS, 4 * members)
    budget = stopping.budget // MOVE_COST
    rule = replace(stopping, budget=budget, stretch=STRETCH, most_draws=most, variance=None)
    found = sample(Hamiltonian(posterior.gradient, starts, CHAINS), workers, rule)
    draws = found.position.reshape(-1, posterior.inputs)
    normal, check = draws[np.linspace(0, len(draws) - 1, members).astype(int)], found.checks[-1]
    facts = {"rhat": check.rhat, "mpsrf": check.mpsrf, "ess": check.ess}
    facts["converged"] = int(rule.targets_met(check))
    return {"normal": normal, "misfit": posterior.misfit(normal)} | {
        name: np.array(value) for name, value in facts.items()
    }
