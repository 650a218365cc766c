"""The errors of one quantity in one data set, where they are more than independent and Gaussian."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy.special import gammaln

from stratcal.arrays import Floats, Ints, as_slice

NUGGET = 0.01  # the share of a correlated error's variance that is each datum's own
# Equally likely factors of an error of unknown size.
SIZES = np.geomspace(0.25, 10, 96)


@dataclass(frozen=True)
class Noise:
    """Its methods take the group's own data, along the last axis."""

    data: Ints
    relative: float = 0.0
    places: Floats | None = None  # (data, axes), in correlation lengths
    tails: float | None = None  # Student's degrees of freedom
    unknown_size: bool = False
    weight: float = 1.0

    @property
    def plain(self) -> bool:
        return not (self.transforms or self.tails or self.unknown_size)

    @property
    def transforms(self) -> bool:
        """Whether `level` and `whiten` do more than divide by the errors."""
        return bool(self.relative) or self.weight != 1 or self.places is not None

    @cached_property
    def own(self) -> Ints | slice:
        return as_slice(self.data)

    @cached_property
    def roots(self) -> tuple[Floats, Floats]:
        """Of the correlation matrix and of its inverse. Symmetric, so that an outlier stays put."""
        assert self.places is not None
        near = np.exp(-scipy.spatial.distance.cdist(self.places, self.places))
        values, vectors = np.linalg.eigh((1 - NUGGET) * near + NUGGET * np.eye(len(near)))
        return vectors * values**0.5 @ vectors.T, vectors * values**-0.5 @ vectors.T

    def correlate(self, scores: Floats) -> Floats:
        return scores if self.places is None else scores @ self.roots[0]

    def whiten(self, scores: Floats) -> Floats:
        return scores if self.places is None else scores @ self.roots[1]

    def spread(self, values: Floats, errors: Floats) -> Floats:
        return np.hypot(errors, self.relative * values) / self.weight**0.5

    def level(self, values: Floats, errors: Floats) -> Floats:
        """Values on a scale on which `spread` is 1 everywhere."""
        ratio = values / errors
        warped = np.arcsinh(self.relative * ratio) / self.relative if self.relative else ratio
        return warped * self.weight**0.5

    def value(self, levels: Floats, errors: Floats) -> Floats:
        warped = levels / self.weight**0.5
        return errors * (
            np.sinh(self.relative * warped) / self.relative if self.relative else warped
        )

    def residuals(self, scores: Floats) -> Floats:
        """From whitened misfits, numbers whose squares sum to -2 log-likelihood, from its peak."""
        squares = self._squares(scores)
        residuals = np.copysign(np.sqrt(squares), scores) if self.tails else scores
        if not self.unknown_size:
            return residuals
        total = -2 * (_log_sum(self.size_odds(scores)) - self._log_height)
        return (
            residuals * np.sqrt(np.maximum(total, 0) / (squares.sum(axis=-1) + 1e-300))[..., None]
        )

    def size_odds(self, scores: Floats) -> Floats:
        """The log-likelihood of each of `SIZES`, along the last axis."""
        if self.tails:
            squares = np.stack([self._squares(scores / size).sum(axis=-1) for size in SIZES], -1)
        else:
            squares = np.sum(scores**2, axis=-1, keepdims=True) / SIZES**2
        return -0.5 * squares - scores.shape[-1] * np.log(SIZES)

    def log_peak(self) -> float:
        """The log density of no error at all, over that of independent standard normal ones."""
        peak = 0.0
        if self.places is not None:
            peak += np.linalg.slogdet(self.roots[1]).logabsdet
        if dof := self.tails:
            peak += self.data.size * (
                gammaln((dof + 1) / 2) - gammaln(dof / 2) - np.log(dof / 2) / 2
            )
        if self.unknown_size:
            peak += self._log_height - np.log(SIZES.size)
        return float(peak)

    def draw(self, normal: Floats, size_odds: Floats, rng: np.random.Generator) -> Floats:
        """Errors in `level`, given standard normal ones."""
        if self.tails:
            normal = normal / np.sqrt(rng.chisquare(self.tails, normal.shape) / self.tails)
        if self.unknown_size:
            lots = size_odds + rng.gumbel(size=(*normal.shape[:-1], SIZES.size))
            normal = normal * SIZES[lots.argmax(axis=-1, keepdims=True)]
        return self.correlate(normal)

    @cached_property
    def _log_height(self) -> float:
        return float(_log_sum(-self.data.size * np.log(SIZES)))

    def _squares(self, scores: Floats) -> Floats:
        return (self.tails + 1) * np.log1p(scores**2 / self.tails) if self.tails else scores**2


def _log_sum(logs: Floats) -> Floats:
    """Along the last axis. Chains call it at every step, and SciPy's takes ten times as long."""
    top = logs.max(axis=-1, keepdims=True)
    return top[..., 0] + np.log(np.exp(logs - top).sum(axis=-1))
