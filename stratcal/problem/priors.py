"""The distributions that can stand in a config in place of any number."""

import math
from difflib import get_close_matches
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Discriminator, StrictFloat, Tag, model_validator
from scipy.special import inv_boxcox, log_ndtr, ndtri_exp, xlog1py, xlogy

from stratcal.arrays import Floats
from stratcal.problem.schema import Positive, Section

KINDS = ("uniform", "log_uniform", "normal", "log_normal", "truncated_normal")


class Normal(Section):
    mean: float
    """The centre."""
    sd: Positive
    """The standard deviation."""


class LogNormal(Section):
    median: Positive
    """Of the value itself."""
    log_sd: Positive
    """The standard deviation of its natural logarithm."""


class TruncatedNormal(Normal):
    low: float
    """The lower bound."""
    high: float
    """The upper bound."""

    def quantile(self, probability: Floats) -> Floats:
        low, high = (self.low - self.mean) / self.sd, (self.high - self.mean) / self.sd
        # Only the lower tail keeps its precision, so mirror a range that lies in the upper.
        sign = -1 if low + high > 0 else 1
        with np.errstate(divide="ignore"):
            mixed = np.logaddexp(
                log_ndtr(sign * low) + xlog1py(1, -probability),
                log_ndtr(sign * high) + xlogy(1, probability),
            )
        return self.mean + self.sd * sign * ndtri_exp(mixed)

    def probability(self, values: Floats) -> Floats:
        from scipy.stats import truncnorm

        low, high = (self.low - self.mean) / self.sd, (self.high - self.mean) / self.sd
        return truncnorm.cdf(values, low, high, self.mean, self.sd)


class Prior(Section):
    """One distribution, and a name if the model's own will not do. Equal names share a value."""

    uniform: tuple[float, float] | None = None
    """`[low, high]`."""
    log_uniform: tuple[Positive, Positive] | None = None
    """`[low, high]`, with a uniform logarithm."""
    normal: Normal | None = None
    """Unbounded."""
    log_normal: LogNormal | None = None
    """Positive, with a normal logarithm."""
    truncated_normal: TruncatedNormal | None = None
    """A normal distribution, cut off at two bounds."""
    name: str | None = None
    """The parameter's; if left out, it is named after its place in the config."""

    @model_validator(mode="after")
    def _is_one_distribution(self) -> Self:
        if len(self.given(*KINDS)) != 1:
            raise ValueError(f"give a number, or exactly one of {', '.join(KINDS)}")
        low, high = self.support
        if low >= high:
            raise ValueError(
                f"the range {low:g} to {high:g} is empty; put the lower end first, "
                "or give a plain number to fix the value"
            )
        return self

    @property
    def support(self) -> tuple[float, float]:
        if self.truncated_normal:
            return self.truncated_normal.low, self.truncated_normal.high
        return self.uniform or self.log_uniform or (0.0 if self.log_normal else -math.inf, math.inf)

    @property
    def bounded(self) -> bool:
        return not (self.normal or self.log_normal)

    def values(self, germs: Floats) -> Floats:
        if self.normal:
            return self.normal.mean + self.normal.sd * germs
        if self.log_normal:
            return self.log_normal.median * _exp(self.log_normal.log_sd * germs)
        (low, high), probability = self.support, (germs + 1) / 2
        if self.truncated_normal:
            values = self.truncated_normal.quantile(probability)
        elif self.log_uniform:
            values = low * _exp(math.log(high / low) * probability)
        else:
            values = low + (high - low) * probability
        return np.clip(values, low, high)

    def germs(self, values: Floats) -> Floats:
        """The inverse of `values`, within the support."""
        if self.normal:
            return (values - self.normal.mean) / self.normal.sd
        if self.log_normal:
            return np.log(values / self.log_normal.median) / self.log_normal.log_sd
        low, high = self.support
        if self.truncated_normal:
            probability = self.truncated_normal.probability(values)
        elif self.log_uniform:
            probability = np.log(values / low) / math.log(high / low)
        else:
            probability = (values - low) / (high - low)
        return 2 * probability - 1


def _exp(exponents: Floats) -> Floats:
    """Runs are keyed by their bits, and NumPy's exp and log round by the kind of processor."""
    return inv_boxcox(exponents, 0)


STANDARD_NORMAL = Prior(normal=Normal(mean=0, sd=1))


def is_prior(table: dict[str, Any]) -> bool:
    """Also if its key is misspelt, so that the refusal names the right remedy."""
    return any(get_close_matches(key, KINDS, cutoff=0.8) for key in table)


def _kind_of_number(value: Any) -> str:
    return "<prior>" if isinstance(value, dict | Prior) else "<number>"


# Tags in angle brackets pick a branch of a union, and are left out of error messages.
Number = Annotated[
    Annotated[StrictFloat, Tag("<number>")] | Annotated[Prior, Tag("<prior>")],
    Discriminator(_kind_of_number),
]
