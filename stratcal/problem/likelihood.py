"""How well a model's outputs explain the data."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats, Ints


@dataclass(frozen=True)
class Likelihood:
    """Independent Gaussian errors on some of the outputs."""

    output: Ints
    observed: Floats
    errors: Floats

    def residuals(self, outputs: Floats) -> Floats:
        """In units of the errors, along the last axis."""
        return (outputs[..., self.output] - self.observed) / self.errors

    def __call__(self, outputs: Floats) -> Floats:
        """Its logarithm, without `constant`."""
        return log_density(self.residuals(outputs))

    @property
    def constant(self) -> float:
        return float(-np.sum(np.log(self.errors * np.sqrt(2 * np.pi))))


def log_density(scores: Floats) -> Floats:
    """Of standard normal scores, up to a constant. A failed run's NaN gives minus infinity."""
    return np.fmax(-0.5 * np.sum(scores * scores, axis=-1), -np.inf)
