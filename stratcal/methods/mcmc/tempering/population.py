"""The particles of all islands, and the moves that they shape."""

from dataclasses import replace

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Chains, Workers
from stratcal.methods.mcmc.tempering.emulator import Emulator
from stratcal.methods.mcmc.tempering.islands import resample
from stratcal.methods.mcmc.tempering.moves import GuidedMoves
from stratcal.methods.mcmc.tempering.plain_moves import PlainMoves
from stratcal.methods.mcmc.tempering.training import train
from stratcal.methods.mcmc.transition import Steps

MOST_REMEMBERED = 100_000
TRAINING_STEPS = 0.1  # for each remembered run
LEAST_SHARE = 0.05


class Population:
    """Arrays are shaped (islands, particles, ...)."""

    moves: GuidedMoves | PlainMoves  # the latest

    def __init__(self, workers: Workers, islands: int, size: int, batch: int) -> None:
        self.batch = batch
        self.workers, self.rng = workers, workers.stream("tempering")
        points = self.rng.standard_normal((islands * size, workers.parameters))
        outputs = workers.evaluate(points)
        self.position, self.outputs = (a.reshape(islands, size, -1) for a in (points, outputs))
        self.fit = workers.likelihood(self.outputs)
        if not np.isfinite(self.fit).any(axis=1).all():
            raise InputError("nearly all runs from the prior fail; check its units and narrow it")
        self.rounds = [(points, outputs)]  # the latest runs
        self.emulator: Emulator | None = None
        self.step = 0.3
        self.shares = {kind: _shares(np.ones(kind.kinds)) for kind in (PlainMoves, GuidedMoves)}

    def reweigh(self, rise: float) -> Floats:
        survivors, log_mean = resample(rise * self.fit, self.rng)
        self.fit = np.take_along_axis(self.fit, survivors, axis=1)
        self.position = np.take_along_axis(self.position, survivors[..., None], axis=1)
        self.outputs = np.take_along_axis(self.outputs, survivors[..., None], axis=1)
        return log_mean

    def coordinates(self) -> Floats:
        """A row for each particle. Its fit shows what the parameters hide across a thin sheet."""
        return np.concatenate(np.dstack([self.position, np.sqrt(-self.fit)]))

    def plain_moves(self) -> PlainMoves:
        archive = np.concatenate(self.position)
        shape, shares = _shape(archive), self.shares[PlainMoves]
        return PlainMoves(archive.mean(axis=0), shape, np.linalg.inv(shape), archive, shares)

    def learn(self, power: float, remembered: int) -> GuidedMoves:
        """Trains on the last few rounds' runs, and shapes the moves to the population."""
        points, outputs = map(np.concatenate, zip(*self.rounds[-remembered:], strict=True))
        residuals = self.workers.likelihood.residuals(outputs).astype(np.float32)
        ran = np.flatnonzero(np.isfinite(residuals).all(axis=1))[-MOST_REMEMBERED:]
        points, residuals = points[ran], residuals[ran]
        steps, seed = int(TRAINING_STEPS * len(points)), int(self.rng.integers(2**62))
        trained = self.workers.compute(train, self.emulator, points, residuals, power, steps, seed)
        self.emulator = Emulator.from_arrays(trained)
        archive, shares = np.concatenate(self.position), self.shares[GuidedMoves]
        moves = GuidedMoves(self.emulator, power, _shape(archive), self.step, archive, shares)
        moves = moves.tuned(self.rng)
        self.step = moves.step
        return moves

    def move(self, moves: GuidedMoves | PlainMoves, power: float, steps: int) -> float:
        """Returns the share of the first kind, the longest, that were accepted."""
        state = self.position, self.outputs
        tasks = Chains(*(part.reshape(-1, self.batch, part.shape[-1]) for part in state))
        stretch = Steps(moves, steps, thin=steps, power=power, keep_trials=True)
        moved, history = self.workers.advance(stretch, tasks)
        self.position = moved.position.reshape(self.position.shape)
        self.outputs = moved.outputs.reshape(self.outputs.shape)
        self.fit = history["log_likelihood"].reshape(self.fit.shape)
        trials = (history[f"trial_{name}"] for name in ("position", "outputs"))
        points, outputs = (part.reshape(-1, part.shape[-1]) for part in trials)
        self.rounds.append((points, outputs))
        while sum(len(points) for points, _ in self.rounds[1:]) > MOST_REMEMBERED:
            del self.rounds[0]
        tried = np.maximum(history["kind_tried"].sum(axis=0), 1)
        shares = self.shares[type(moves)] = _shares(history["kind_jump"].sum(axis=0) / tried)
        self.moves = replace(moves, shares=shares)
        return float(history["kind_accepted"].sum(axis=0)[0] / tried[0])


def _shape(points: Floats) -> Floats:
    """Shrunk toward its diagonal, since the particles may be few for the parameters."""
    covariance = np.atleast_2d(np.cov(points, rowvar=False))
    ridge = 1e-6 + 0.5 * (points.shape[1] / len(points)) ** 2
    return np.linalg.cholesky(covariance + np.diag(ridge * np.diag(covariance) + 1e-24))


def _shares(gains: Floats) -> Floats:
    """Most for the kind of move that goes farthest for a run, and some for every kind."""
    weights = gains**2 + 1e-300
    return LEAST_SHARE + (1 - LEAST_SHARE * gains.size) * weights / weights.sum()
