"""A fitted polynomial chaos expansion, and the record of the fits that were tried."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stratcal.arrays import Floats, Ints, Mask, library, to_host
from stratcal.methods.surrogate.basis import Basis


@dataclass(frozen=True, eq=False)
class Expansion:
    """Outputs as sums of orthonormal polynomials of the germs. An unused term has coefficient 0."""

    bounded: Mask  # (inputs,)
    degrees: Ints  # (terms, inputs)
    coefficients: Floats  # (terms, outputs)

    def __call__(self, germs: Floats) -> Floats:
        """The outputs at each member's germs, as (members, outputs)."""
        outputs = library(germs).empty((len(germs), self.coefficients.shape[1]))
        for members, values in self._basis.blocks(germs):
            outputs[members] = values.T @ self.coefficients
        return outputs

    @cached_property
    def _basis(self) -> Basis:
        return Basis(self.bounded, self.degrees, library(self.coefficients))

    @property
    def varying(self) -> Mask:
        """Which terms are not the constant."""
        return self.degrees.sum(axis=1) > 0

    @property
    def mean(self) -> Floats:
        """Each output's mean under the prior."""
        return self.coefficients[~self.varying].sum(axis=0)

    def select(self, outputs: Ints | Mask | slice) -> "Expansion":
        """The expansion of some outputs, without the terms that none of them uses."""
        coefficients = self.coefficients[:, outputs]
        used = to_host(np.any(coefficients != 0, axis=1)) | ~self.varying
        return Expansion(self.bounded, self.degrees[used], coefficients[used])

    def sobol_indices(self) -> tuple[Floats, Floats]:
        """First-order and total indices, each (inputs, outputs); 0 for a constant output."""
        shares = variance_shares(self.coefficients[self.varying])
        involved = self.degrees[self.varying].T > 0
        alone = involved & (involved.sum(axis=0) == 1)
        return alone @ shares, involved @ shares


@dataclass(frozen=True, eq=False)
class Trials:
    """Error against size for the fits among which each output's was chosen."""

    degree: Ints  # (trial,) the highest degree allowed
    threshold: Floats  # (trial,) the least share of variance of a kept term; 0 if there is none
    terms: Ints  # (trial, outputs), counting the constant
    rmse: Floats  # (trial, outputs)


def variance_shares(coefficients: Floats) -> Floats:
    """Each term's share of its output's variance, given all coefficients but the constant's."""
    variance = np.sum(coefficients**2, axis=0)
    return coefficients**2 / np.where(variance > 0, variance, 1.0)


def standardise(outputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Scores, mean and spread by column. A constant column has scores and spread of exactly 0."""
    varies = np.ptp(outputs, axis=0) > 0
    mean = np.where(varies, outputs.mean(axis=0, dtype=np.float64), outputs[0])
    centred = outputs - mean
    spread = np.sqrt(np.mean(centred**2, axis=0))
    return centred / np.where(spread > 0, spread, 1.0), mean, spread
