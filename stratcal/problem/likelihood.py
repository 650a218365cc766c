"""How well a model's outputs explain the data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, as_slice
from stratcal.problem.noise import SIZES, Noise

ROOT_TWO_PI = np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Likelihood:
    """Errors on some of the outputs: independent and Gaussian, but for the data in `noises`."""

    output: Ints
    observed: Floats  # NaN where a synthetic truth has yet to supply them
    errors: Floats
    noises: tuple[Noise, ...] = ()
    # A range: anything this near the observed value fits perfectly, and the error begins beyond.
    half_widths: Floats | None = None

    def residuals(self, outputs: Floats) -> Floats:
        """Whatever the errors, their squares along the last axis sum to -2 `self(outputs)`."""
        residuals = self.whitened(outputs)
        for noise in self.noises:
            residuals[..., noise.own] = noise.residuals(residuals[..., noise.own])
        return residuals

    def whitened(self, outputs: Floats) -> Floats:
        """Misfits over the stated errors, rid of their correlation."""
        modelled, nearest = outputs[..., self._observed_outputs], self.observed
        if self.half_widths is not None:
            nearest = np.clip(modelled, nearest - self.half_widths, nearest + self.half_widths)
        scores = (modelled - nearest) / self.errors
        for noise in (noise for noise in self.noises if noise.transforms):
            own = noise.own
            model, data = (noise.level(x[..., own], self.errors[own]) for x in (modelled, nearest))
            scores[..., own] = noise.whiten(model - data)
        return scores

    def __call__(self, outputs: Floats) -> Floats:
        """Its logarithm, without `constant`."""
        return log_density(self.residuals(outputs))

    @cached_property
    def _observed_outputs(self) -> Ints | slice:
        return as_slice(self.output)

    @property
    def constant(self) -> float:
        widths = ROOT_TWO_PI * self.spread(self.observed) + 2 * self.slack
        return float(sum(noise.log_peak() for noise in self.noises) - np.sum(np.log(widths)))

    @property
    def slack(self) -> Floats:
        return np.zeros(self.output.size) if self.half_widths is None else self.half_widths

    def spread(self, values: Floats) -> Floats:
        """Each error's stated standard deviation, if the data had these values."""
        spread = self.errors.copy()
        for noise in self.noises:
            spread[noise.data] = noise.spread(values[noise.data], self.errors[noise.data])
        return spread

    def simulate(
        self, outputs: Floats, rng: np.random.Generator, known: Mask | None = None
    ) -> Floats:
        """Data as they might be observed, were these the true outputs.

        An unknown size of error is drawn from what the `known` data say of it, or else its prior.
        """
        true = outputs[..., self.output]
        normal = rng.standard_normal(true.shape)
        data = true + self.errors * normal
        for noise in self.noises:
            own, errors = noise.data, self.errors[noise.data]
            odds: Floats = np.zeros(SIZES.size)
            if noise.unknown_size and known is not None and known[own].any():
                seen = self.select(known & np.isin(np.arange(known.size), own))
                odds = noise.size_odds(seen.whitened(outputs))
            levels = noise.level(true[..., own], errors) + noise.draw(normal[..., own], odds, rng)
            data[..., own] = noise.value(levels, errors)
        if self.half_widths is not None:
            half, lot = self.half_widths, rng.uniform(-1, 1, true.shape)
            reach = lot * (half + ROOT_TWO_PI / 2 * self.spread(np.zeros(half.size)))
            data = np.where(abs(reach) < half, true + reach, data + np.sign(data - true) * half)
        return data

    def select(self, kept: Mask) -> "Likelihood":
        position = np.cumsum(kept) - 1
        noises = tuple(
            replace(
                noise,
                data=position[noise.data[own]],
                places=None if noise.places is None else noise.places[own],
            )
            for noise in self.noises
            if (own := kept[noise.data]).any()
        )
        widths = None if self.half_widths is None else self.half_widths[kept]
        return Likelihood(self.output[kept], self.observed[kept], self.errors[kept], noises, widths)


def log_density(scores: Floats) -> Floats:
    """Of standard normal scores, up to a constant. A failed run's NaN gives minus infinity."""
    return np.fmax(-0.5 * np.sum(scores * scores, axis=-1), -np.inf)
