"""A smooth stand-in for the model's residuals, with a gradient: a plane plus a small network."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Arrays, Floats

# Each layer is a matrix whose last row is the bias.
Layers = tuple[Floats, ...]


def affine(inputs: Floats, layer: Floats) -> Floats:
    outputs = inputs @ layer[:-1]
    outputs += layer[-1]
    return outputs


def forward(layers: Layers, inputs: Floats) -> tuple[list[Floats], list[Floats]]:
    """What enters each layer and then what leaves the last, and each activation's slope."""
    signals, slopes = [inputs], []
    for layer in layers[:-1]:
        x = affine(signals[-1], layer)
        bend = np.tanh(x)
        gate = 1 + bend
        signals.append(x * gate)  # a smooth ramp
        slopes.append(gate + signals[-1] * (1 - bend))
    return [*signals, affine(signals[-1], layers[-1])], slopes


def backward(layers: Layers, slopes: list[Floats], pull: Floats) -> list[Floats]:
    """Given a gradient at the last layer's output, those at every layer's, first to last."""
    pulls = [pull]
    for layer, slope in zip(layers[:0:-1], slopes[::-1], strict=True):
        pulls.append((pulls[-1] @ layer[:-1].T) * slope)
    return pulls[::-1]


@dataclass(frozen=True)
class Emulator:
    plane: Floats
    layers: Layers  # none while the plane is enough

    def __call__(self, points: Floats) -> Floats:
        curved = forward(self.layers, points.astype(np.float32))[0][-1] if self.layers else 0
        return affine(points, self.plane) + curved

    def gradient(self, points: Floats, level: Floats | float = 0.0) -> Floats:
        """Of half the sum of the residuals' squared distances from `level`."""
        residuals = affine(points, self.plane) - level
        if not self.layers:
            return residuals @ self.plane[:-1].T
        signals, slopes = forward(self.layers, points.astype(np.float32))
        residuals += signals[-1]
        first = backward(self.layers, slopes, residuals.astype(np.float32))[0]
        return residuals @ self.plane[:-1].T + first @ self.layers[0][:-1].T

    def as_arrays(self) -> Arrays:
        return {"plane": self.plane} | {f"layer{n}": layer for n, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["plane"], tuple(arrays[f"layer{n}"] for n in range(len(arrays) - 1)))
