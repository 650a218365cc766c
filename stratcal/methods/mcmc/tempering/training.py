"""Fits the emulator to the runs made so far, starting from the last fit."""

from itertools import pairwise

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods.mcmc.tempering.emulator import Emulator, Layers, affine, backward, forward

HIDDEN = (128, 128, 128)
BATCH = 256
LEARNING_RATE = 0.006
MOMENTUM, MEMORY = 0.9, 0.98
STEPS_PER_ROTATION = 40
# An error of this length, in units of the data's errors, moves a log-likelihood by about as much.
NEGLIGIBLE = 0.2


def train(
    last: Emulator | None, points: Floats, residuals: Floats, power: float, steps: int, seed: int
) -> Arrays:
    """The emulator's arrays. `power` is the likelihood's, and sets how close the fit must be."""
    rng, layers = np.random.default_rng(seed), last.layers if last else ()
    design = np.column_stack([points, np.ones(len(points))])
    curved = forward(layers, points.astype(np.float32))[0][-1] if layers else 0
    plane = last.plane if last and layers else np.linalg.lstsq(design, residuals)[0]
    errors = np.linalg.norm(residuals - design @ plane - curved, axis=1)
    if np.sqrt(power * np.mean(errors**2)) < NEGLIGIBLE:
        return Emulator(plane, layers).as_arrays()

    # The network learns in units of these runs' spread, which shrinks as the power grows.
    targets = residuals - affine(points, plane)
    centre, spread, scale = points.mean(axis=0), points.std(axis=0) + 1e-12, targets.std()
    if layers:
        layers = _rescaled(layers, centre, spread, 1 / scale)
    else:
        layers = _untrained((points.shape[1], *HIDDEN, residuals.shape[1]), rng)
    inputs, targets = ((points - centre) / spread).astype("f4"), (targets / scale).astype("f4")
    layers = _descend(layers, inputs, targets, steps, rng)
    return Emulator(plane, _rescaled(layers, -centre / spread, 1 / spread, scale)).as_arrays()


def _untrained(sizes: tuple[int, ...], rng: np.random.Generator) -> Layers:
    layers = [rng.normal(0, 0.5 / np.sqrt(m), (m + 1, n)) for m, n in pairwise(sizes)]
    layers[-1] *= 0.1
    return tuple(layer.astype(np.float32) for layer in layers)


def _rescaled(layers: Layers, shift: Floats, stretch: Floats, factor: float) -> Layers:
    """The network that gives `factor * old(shift + stretch * x)` at x."""
    first = np.vstack([stretch[:, None] * layers[0][:-1], affine(shift, layers[0])])
    return tuple(layer.astype(np.float32) for layer in (first, *layers[1:-1], factor * layers[-1]))


def _descend(
    layers: Layers, inputs: Floats, targets: Floats, steps: int, rng: np.random.Generator
) -> Layers:
    optimisers = [_RotatedAdam(layer) for layer in layers]
    for step in range(steps):
        rows = rng.integers(len(inputs), size=BATCH)
        signals, slopes = forward(layers, inputs[rows])
        errors = signals[-1] - targets[rows]
        # The loss is each run's error length, not its square, so that wild runs do not rule.
        errors /= np.sqrt(np.einsum("ij,ij->i", errors, errors) + 1e-12)[:, None]
        rate = LEARNING_RATE * min((step + 1) / 50, 1) * (1 - step / steps)
        for optimiser, signal, pull in zip(
            optimisers, signals, backward(layers, slopes, errors), strict=False
        ):
            optimiser.step(np.vstack([signal.T @ pull, pull.sum(axis=0)]), rate)
    return layers


class _RotatedAdam:
    """Adam along the principal axes of a layer's gradients, the method known as SOAP."""

    def __init__(self, layer: Floats) -> None:
        self.layer, self.count = layer, 0
        self.mean, self.square = np.zeros_like(layer), np.zeros_like(layer)
        self.covariances = [np.zeros((size, size), np.float32) for size in layer.shape]
        self.axes = [np.eye(size, dtype=np.float32) for size in layer.shape]

    def step(self, gradient: Floats, rate: float) -> None:
        if self.count % 4 == 0:
            for covariance, sample in zip(self.covariances, (gradient, gradient.T), strict=True):
                covariance += 0.05 * (sample @ sample.T - covariance)
        if self.count % STEPS_PER_ROTATION == 0:
            self._rotate()
        self.count += 1
        rows, columns = self.axes
        rotated = rows.T @ gradient @ columns
        self.mean += (1 - MOMENTUM) * (rotated - self.mean)
        self.square += max(1 - MEMORY, 1 / self.count) * (rotated * rotated - self.square)
        self.layer -= rows @ (rate * self.mean / (np.sqrt(self.square) + 1e-12)) @ columns.T

    def _rotate(self) -> None:
        new = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
        rows, columns = (axes.T @ old for axes, old in zip(new, self.axes, strict=True))
        self.mean = rows @ self.mean @ columns.T
        self.square = rows**2 @ self.square @ (columns**2).T
        self.axes = new
