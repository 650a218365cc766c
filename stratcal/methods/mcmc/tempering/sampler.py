"""Sequential Monte Carlo from the prior to the posterior, which then starts the chains.

Once plain moves no longer mix, the runs train an emulator, whose gradient steers the moves. It is
frozen after warm-up, and the full model accepts or rejects each move, so the chains are exact.
"""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Chains, Workers
from stratcal.methods.mcmc.sampling import Tuned
from stratcal.methods.mcmc.tempering.islands import next_power
from stratcal.methods.mcmc.tempering.moves import GuidedMoves
from stratcal.methods.mcmc.tempering.population import Population

MOST_POWERS = 300
MOVES = 4  # for each particle, at each power
POLISHING_MOVES = 10
GOOD_ACCEPTANCE = 0.6  # of the longest paths
# With more, the emulator needs every power to learn from: a late start costs runs and accuracy.
MOST_PLAIN_PARAMETERS = 8
# Correlations of particles with where they were. Plain moves go on until it is down to the first,
# and are given up if one round leaves more than the second or, on the posterior itself, the third.
MIXED, SLOW, SLOW_FOR_CHAINS = 0.5, 0.8, 0.6


@dataclass(frozen=True)
class Tempering:
    groups: int = 4  # each is an island, and starts its own chains
    chains: int = 8
    particles: int = 250  # on an island; rounded up to whole batches
    batch: int = 25  # particles that move together, as one task
    polishing: int = 4  # at most so many more rounds of learning, on the posterior itself

    def warm_up(self, workers: Workers) -> Tuned:
        size = -(-max(self.particles, self.chains) // self.batch) * self.batch
        population = Population(workers, self.groups, size, self.batch)
        powers, log_evidence = [0.0], np.full(self.groups, workers.likelihood.constant)
        while powers[-1] < 1:
            if len(powers) > MOST_POWERS:
                raise InputError(
                    f"tempering has reached only {powers[-1]:.2g} of the likelihood in "
                    f"{MOST_POWERS} steps; check that the data's errors are not far too small"
                )
            powers.append(next_power(powers[-1], population.fit))
            log_evidence += population.reweigh(powers[-1] - powers[-2])
            slow = SLOW if powers[-1] < 1 else SLOW_FOR_CHAINS
            is_guided = population.emulator or workers.parameters > MOST_PLAIN_PARAMETERS
            if is_guided or not _mixes_plainly(population, powers[-1], slow):
                acceptance = population.move(population.learn(powers[-1], 3), powers[-1], MOVES)
        for round_ in range(self.polishing if population.emulator else 0):
            if acceptance > GOOD_ACCEPTANCE:
                break
            acceptance = population.move(population.learn(1.0, round_ + 3), 1.0, POLISHING_MOVES)
        # Neighbours in an island are the closest kin.
        starts = np.linspace(0, size - 1, self.chains).astype(int)
        chains = Chains(population.position[:, starts], population.outputs[:, starts])
        facts = {"log_evidence": log_evidence, "powers": np.array(powers)}
        moves = population.moves
        return Tuned(
            moves.for_chains() if isinstance(moves, GuidedMoves) else moves, chains, facts=facts
        )


def _mixes_plainly(population: Population, power: float, slow: float) -> bool:
    left = 1.0
    while left > MIXED:
        before = population.coordinates()
        population.move(population.plain_moves(), power, MOVES)
        if (kept := _correlation(before, population.coordinates())) > slow:
            return False
        left *= kept
    return True


def _correlation(before: Floats, after: Floats) -> float:
    """Of the column that has changed least."""
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    spreads = np.linalg.norm(before, axis=0) * np.linalg.norm(after, axis=0)
    return float(np.max(np.sum(before * after, axis=0) / (spreads + 1e-300)))
