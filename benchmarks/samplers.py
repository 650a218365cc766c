"""Effective samples a second on a 20-dimensional Gaussian of condition 100, against emcee.

python benchmarks/samplers.py

Times are of the CPU, on one core. They include warm-up, and leave out the diagnostics.
"""

import time

import emcee
import numpy as np
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from stratcal.methods.mcmc.chains import Target
from stratcal.methods.mcmc.dream import Dream
from stratcal.methods.mcmc.effective_size import bulk_ess
from stratcal.methods.mcmc.local import LocalWorkers
from stratcal.methods.mcmc.random_walk import RandomWalk
from stratcal.methods.mcmc.sampling import sample
from stratcal.methods.mcmc.stopping import Stopping
from stratcal.methods.mcmc.tempering.sampler import Tempering
from stratcal.problem.likelihood import Likelihood

PARAMETERS = 20
VARIANCES = np.geomspace(0.005, 0.5, PARAMETERS)
AXES = ortho_group.rvs(PARAMETERS, random_state=0)
# With a standard normal prior, data of 0 on these combinations leave just those variances.
MATRIX = AXES * np.sqrt(1 / VARIANCES - 1)
PRECISION = AXES / VARIANCES @ AXES.T
WARM_UP, STEPS = 1000, 4800

# Each sampler, its steps after warm-up, and the least multiple of emcee's best rate that it owes.
# emcee moves half of its walkers at a time, so two groups make batches of the same size.
SAMPLERS = {
    "tempering, 32 chains": (Tempering(), STEPS // 2, 3),
    "tempering, 512 chains": (Tempering(groups=4, chains=128), 100, 3),
    "random walk, 512 chains": (RandomWalk(groups=2, chains=256, warm_up_steps=WARM_UP), STEPS, 0),
    "DREAM, 64 chains": (Dream(groups=2, chains=32, warm_up_steps=WARM_UP), STEPS, 0),
    "DREAM, 128 chains": (Dream(groups=2, chains=64, warm_up_steps=WARM_UP), STEPS, 0),
    "DREAM, 512 chains": (Dream(groups=2, chains=256, warm_up_steps=WARM_UP), STEPS, 1),
}
DE_MOVES = {
    "DE": [(emcee.moves.DEMove(), 1.0)],
    "DE and snooker": [(emcee.moves.DEMove(), 0.8), (emcee.moves.DESnookerMove(), 0.2)],
}
PEERS = [("DE", 64), ("DE", 128), ("DE", 512), ("DE and snooker", 64)]
PEER_THIN = 10


class TimedWorkers(LocalWorkers):
    def advance(self, stretch, chains):
        advanced = super().advance(stretch, chains)
        self.last_step = time.process_time()
        return advanced


def ours(sampler, steps):
    likelihood = Likelihood(np.arange(PARAMETERS), np.zeros(PARAMETERS), np.ones(PARAMETERS))
    workers = TimedWorkers(Target(lambda points: points @ MATRIX, likelihood), PARAMETERS, seed=0)
    began = time.process_time()
    samples = sample(sampler, workers, Stopping(budget=0, stretch=steps))
    return samples.position, workers.last_step - began


def peer(moves, walkers):
    def log_posterior(points):
        return -0.5 * np.sum(points @ PRECISION * points, axis=1)

    sampler = emcee.EnsembleSampler(walkers, PARAMETERS, log_posterior, moves=moves, vectorize=True)
    start = np.random.default_rng(0).standard_normal((walkers, PARAMETERS))
    state = emcee.State(start, random_state=np.random.RandomState(0).get_state())
    began = time.process_time()
    state = sampler.run_mcmc(state, WARM_UP, store=False)
    sampler.run_mcmc(state, STEPS // PEER_THIN, thin_by=PEER_THIN)
    return sampler.get_chain().swapaxes(0, 1), time.process_time() - began


def rate(name, draws, seconds):
    size = bulk_ess(draws).min()
    miss = np.abs((draws @ AXES).var(axis=(0, 1)) / VARIANCES - 1).max()
    print(
        f"{name}: {size:.0f} effective samples in {seconds:.1f} s, {size / seconds:.0f} a second; "
        f"variances within {miss:.0%}"
    )
    return size / seconds


def main():
    best = max(
        rate(f"emcee, {moves}, {walkers} walkers", *peer(DE_MOVES[moves], walkers))
        for moves, walkers in PEERS
    )
    ours(Dream(warm_up_steps=0), 10)  # compiles
    short = []
    for name, (sampler, steps, owed) in SAMPLERS.items():
        multiple = rate(name, *ours(sampler, steps)) / best
        print(f"  {multiple:.2f} times emcee's best")
        if multiple < owed:
            short.append(f"{name} is short of {owed} times emcee")
    raise SystemExit("\n".join(short) or 0)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
