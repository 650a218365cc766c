"""Sequential Monte Carlo from the prior to the posterior, which then starts the chains.

On the way every run trains an emulator, whose gradient steers the moves. It is frozen after
warm-up, and the full model accepts or rejects each move, so the chains are exact.
"""

from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Chains, Workers
from stratcal.methods.mcmc.sampling import Tuned
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.methods.mcmc.tempering.islands import next_power, resample
from stratcal.methods.mcmc.tempering.moves import GuidedMoves
from stratcal.methods.mcmc.tempering.training import train
from stratcal.methods.mcmc.transition import Steps

TASK = 25  # particles that move as one batch
MOST_POWERS = 300
MOVES = 4  # for each particle, at each power
POLISHING_MOVES = 10
MOST_REMEMBERED = 100_000
TRAINING_STEPS = 0.1  # for each remembered run
GOOD_ACCEPTANCE = 0.6  # of the longest paths
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Tempering:
    groups: int = 4  # each is an island, and starts its own chains
    chains: int = 8
    particles: int = 250  # on an island; rounded up to whole tasks
    polishing: int = 4  # at most so many more rounds of learning, on the posterior itself

    def warm_up(self, workers: Workers) -> Tuned:
        size = -(-max(self.particles, self.chains) // TASK) * TASK
        population = _Population(workers, self.groups, size)
        powers, log_evidence = [0.0], np.full(self.groups, workers.likelihood.constant)
        while powers[-1] < 1:
            if len(powers) > MOST_POWERS:
                raise InputError(
                    f"tempering has reached only {powers[-1]:.2g} of the likelihood in "
                    f"{MOST_POWERS} steps; check that the data's errors are not far too small"
                )
            powers.append(next_power(powers[-1], workers.likelihood(population.outputs)))
            log_evidence += population.reweigh(powers[-1] - powers[-2])
            population.learn(powers[-1], remembered=3)
            acceptance = population.move(MOVES)
        for round_ in range(self.polishing):
            if acceptance > GOOD_ACCEPTANCE:
                break
            population.learn(1.0, remembered=round_ + 3)
            acceptance = population.move(POLISHING_MOVES)
        # Neighbours in an island are the closest kin.
        starts = np.linspace(0, size - 1, self.chains).astype(int)
        chains = Chains(population.position[:, starts], population.outputs[:, starts])
        facts = {"log_evidence": log_evidence, "powers": np.array(powers)}
        return Tuned(population.moves, chains, facts=facts)


class _Population:
    """Arrays are shaped (islands, particles, ...)."""

    moves: GuidedMoves

    def __init__(self, workers: Workers, islands: int, size: int) -> None:
        self.workers, self.rng = workers, workers.stream("tempering")
        points = self.rng.standard_normal((islands * size, workers.parameters))
        outputs = workers.evaluate(points)
        self.position, self.outputs = (a.reshape(islands, size, -1) for a in (points, outputs))
        if not np.isfinite(workers.likelihood(self.outputs)).any(axis=1).all():
            raise InputError("nearly all runs from the prior fail; check its units and narrow it")
        self.rounds: list[tuple[Floats, Floats]] = []
        self._remember(points, outputs)
        self.emulator: Emulator | None = None
        self.step, self.shares = 0.3, np.full(GuidedMoves.kinds, 1 / GuidedMoves.kinds)

    def reweigh(self, rise: float) -> Floats:
        survivors, log_mean = resample(rise * self.workers.likelihood(self.outputs), self.rng)
        self.position = np.take_along_axis(self.position, survivors[..., None], axis=1)
        self.outputs = np.take_along_axis(self.outputs, survivors[..., None], axis=1)
        return log_mean

    def learn(self, power: float, remembered: int) -> None:
        """Trains on the last few rounds' runs, and shapes the moves to the population."""
        points, residuals = (
            np.concatenate(part)[-MOST_REMEMBERED:]
            for part in zip(*self.rounds[-remembered:], strict=True)
        )
        steps, seed = int(TRAINING_STEPS * len(points)), int(self.rng.integers(2**62))
        trained = self.workers.compute(train, self.emulator, points, residuals, power, steps, seed)
        self.emulator = Emulator.from_arrays(trained)
        archive = self.position.reshape(-1, self.workers.parameters)
        moves = GuidedMoves(self.emulator, power, _shape(archive), self.step, archive, self.shares)
        self.moves = moves.tuned(self.rng)
        self.step = self.moves.step

    def move(self, steps: int) -> float:
        """Returns the share of the longest paths that were accepted."""
        tasks = Chains(*(a.reshape(-1, TASK, a.shape[-1]) for a in (self.position, self.outputs)))
        stretch = Steps(self.moves, steps, thin=steps, power=self.moves.power, keep_trials=True)
        moved, history = self.workers.advance(stretch, tasks)
        self.position = moved.position.reshape(self.position.shape)
        self.outputs = moved.outputs.reshape(self.outputs.shape)
        self._remember(history["trial_position"], history["trial_outputs"])
        tried = np.maximum(history["kind_tried"].sum(axis=0), 1)
        self.shares = _shares(history["kind_jump"].sum(axis=0) / tried)
        self.moves = replace(self.moves, shares=self.shares)
        return float(history["kind_accepted"].sum(axis=0)[0] / tried[0])

    def _remember(self, points: Floats, outputs: Floats) -> None:
        residuals = self.workers.likelihood.residuals(outputs)
        ran = np.isfinite(residuals).all(axis=-1)
        self.rounds.append((points[ran], residuals[ran].astype(np.float32)))


def _shape(points: Floats) -> Floats:
    """Shrunk toward its diagonal, since the particles may be few for the parameters."""
    covariance = np.atleast_2d(np.cov(points, rowvar=False))
    ridge = 1e-6 + 0.5 * (points.shape[1] / len(points)) ** 2
    return np.linalg.cholesky(covariance + np.diag(ridge * np.diag(covariance) + 1e-24))


def _shares(gains: Floats) -> Floats:
    """Most for the kind of move that goes farthest for a run, and some for every kind."""
    weights = gains**2 + 1e-300
    return LEAST_SHARE + (1 - LEAST_SHARE * gains.size) * weights / weights.sum()
