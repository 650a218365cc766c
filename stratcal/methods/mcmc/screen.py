"""The first stage of a two-stage sampler: a cheap model and its error."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.methods.mcmc.chains import Target
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import from_normal
from stratcal.problem.likelihood import log_density


@dataclass(frozen=True)
class Screen:
    """Residuals are in units of the data's errors, as the likelihood gives them."""

    shift: Floats  # (data,) the mean of the full model's residuals minus the first stage's
    whitening: Floats  # (data, data) turns shifted residuals into standard normal scores
    expansion: Expansion | None = None  # of the residuals; without one, the coarse grid
    steps: int = 1  # for each step of the full model

    def residuals(self, target: Target, points: Floats) -> Floats:
        if self.expansion:
            return self.expansion(from_normal(points, self.expansion.bounded))
        return target.likelihood.residuals(target.model(coarse=True)(points))

    def log_likelihood(self, residuals: Floats) -> Floats:
        """A failed run counts as an ordinary fit, which leaves the verdict to the full model."""
        score = log_density((residuals + self.shift) @ self.whitening)
        return np.where(score > -np.inf, score, -0.5 * self.shift.size)
