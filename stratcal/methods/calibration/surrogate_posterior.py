"""The posterior of a surrogate with Gaussian errors, in standard normal coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stratcal.arrays import Floats, Mask, library
from stratcal.methods.calibration.equivalent_errors import equivalent_covariance
from stratcal.methods.calibration.model_error import model_error
from stratcal.methods.calibration.response import Response, leading_terms, squared_norm
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.germs import from_normal
from stratcal.problem.likelihood import Likelihood

NEGLIGIBLE = 0.005  # of chi-square, in which one posterior standard deviation costs 1
MAX_TERMS = 1_000
MAX_DIRECTIONS = 120


@dataclass(frozen=True, eq=False)
class SurrogatePosterior:
    """The log-likelihood is minus half the squared distance from the response to the target."""

    response: Response
    target: Floats
    floor: Floats

    @staticmethod
    def of(expansion: Expansion, observed: Floats, covariance: Floats) -> "SurrogatePosterior":
        """For an expansion of the data alone."""
        terms = leading_terms(expansion, _whitener(covariance), NEGLIGIBLE, MAX_TERMS)
        # What the dropped terms would add counts as error, so dropping them narrows no band.
        dropped = np.delete(expansion.coefficients * expansion.varying[:, None], terms, axis=0)
        whitener = _whitener(covariance + dropped.T @ dropped)
        response = Response.of(expansion, terms, whitener, NEGLIGIBLE, MAX_DIRECTIONS)
        return SurrogatePosterior(
            response, *response.project(whitener @ (observed - expansion.mean))
        )

    @staticmethod
    def with_model_error(
        expansion: Expansion, residuals: Floats, likelihood: Likelihood
    ) -> "SurrogatePosterior":
        """`residuals` are the model's data minus the expansion's, on runs held out of its fit."""
        bias, own = model_error(residuals, likelihood.spread(likelihood.observed))
        varying = expansion.coefficients[expansion.varying]
        noise = equivalent_covariance(likelihood, expansion.mean + bias, varying.T @ varying + own)
        return SurrogatePosterior.of(expansion, likelihood.observed - bias, own + noise)

    @property
    def inputs(self) -> int:
        return self.response.bounded.size

    def respond(self, normal: Floats) -> Floats:
        return self.response(from_normal(normal, self._bounded))

    def slopes(self, normal: Floats) -> Floats:
        """Of `respond`, as (members, inputs, directions)."""
        slopes = self.response.slopes(from_normal(normal, self._bounded))
        return slopes * self._stretch(normal)[..., None]

    def gradient(self, normal: Floats) -> Floats:
        """Of minus the log posterior."""
        germs = from_normal(normal, self._bounded)
        pull = self.response.gradient(germs, self.response(germs) - self.target)
        return pull * self._stretch(normal) + normal

    def misfit(self, normal: Floats) -> Floats:
        """Chi-square for each datum: about 1 for a good fit."""
        squares = squared_norm(self.respond(normal) - self.target) + self.floor
        return squares / len(self.response.directions)

    def _stretch(self, normal: Floats) -> Floats:
        """The germs' derivatives by their scores."""
        return np.where(self._bounded, (2 / np.pi) ** 0.5 * np.exp(-0.5 * normal**2), 1)

    @cached_property
    def _bounded(self) -> Mask:
        return library(self.target).asarray(self.response.bounded)


def _whitener(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance))
