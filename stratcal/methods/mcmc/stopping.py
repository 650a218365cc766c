"""When chains have run long enough."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods.mcmc.diagnostics import mpsrf, nested_rhat, psrf, variance_change
from stratcal.methods.mcmc.effective_size import by_parameter

NESTED_GROUPS = 4


class Check(NamedTuple):
    """The worst over the parameters."""

    iteration: int  # steps of each chain since warm-up
    runs: int  # of the full model, with those of warm-up
    mpsrf: float
    psrf: float
    rhat: float
    ess: float  # the lesser of bulk and tail
    nested_rhat: float  # NaN with fewer than `NESTED_GROUPS` groups
    variance_change: float  # NaN except under the paper's test, once its ensembles are full


@dataclass(frozen=True)
class VarianceTest:
    """The paper's test. If it fails, both ensembles grow in proportion."""

    smaller: int = 24_000  # draws, over all chains
    larger: int = 36_000
    tolerance: float = 0.05


@dataclass(frozen=True)
class Stopping:
    budget: int  # runs of the full model; the stretch that reaches it is the last
    stretch: int = 100  # steps
    rhat: float = 1.01  # for nested R-hat too
    mpsrf: float = 1.1
    ess: float = 400
    variance: VarianceTest | None = None  # takes the place of the three targets
    most_draws: int = 100_000  # over all chains; beyond it, every other draw is dropped
    spacing: float = 1.2  # the factor by which chains grow from one check to the next

    def met(self, check: Check) -> bool:
        if self.variance:
            return check.variance_change <= self.variance.tolerance
        return self.targets_met(check)

    def targets_met(self, check: Check) -> bool:
        return not self.missed(check._asdict())

    def missed(self, found: Mapping[str, float]) -> dict[str, float]:
        """The targets that a check's figures miss. NaN misses, except as nested R-hat."""
        tests = {
            "rhat": (self.rhat, found["rhat"] <= self.rhat),
            "mpsrf": (self.mpsrf, found["mpsrf"] <= self.mpsrf),
            "nested_rhat": (self.rhat, not found.get("nested_rhat", np.nan) > self.rhat),
            "ess": (self.ess, found["ess"] >= self.ess),
        }
        return {name: target for name, (target, is_met) in tests.items() if not is_met}

    def next_check(self, last: Check, chains: int) -> float:
        """Checks cost more than the steps of a quick model, so hopeless ones are left out."""
        iteration = last.iteration
        needed = max(self.ess / max(last.ess, 1), (last.rhat - 1) / (self.rhat - 1) / 2)
        growth = self.spacing if self.variance else min(max(0.8 * needed, self.spacing), 2)
        due = iteration * growth
        if self.variance and iteration * chains < self.variance.larger:
            return min(due, self.variance.larger / chains)
        return due

    def check(
        self, position: Floats, curves: Floats, groups: int, iteration: int, runs: int
    ) -> tuple[Check, Arrays]:
        """Also gives the figures of each parameter."""
        each = by_parameter(position)
        nested = change = np.nan
        if groups >= NESTED_GROUPS:
            nested = float(nested_rhat(position, groups).max())
        if self.variance and iteration * len(position) >= self.variance.larger:
            change = variance_change(curves, self.variance.smaller / self.variance.larger)
        scales = mpsrf(position), float(psrf(position).max()), float(each["rhat"].max())
        ess = float(min(each["ess_bulk"].min(), each["ess_tail"].min()))
        return Check(iteration, runs, *scales, ess, nested, change), each
