"""One sampler's groups of the results file, and how its chains stand against their targets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Floats
from stratcal.methods.mcmc.stopping import Stopping
from stratcal.report.wording import number, ratio

MOST_DRAWS = 10_000  # enough for a band or a histogram
FACTORS = {"rhat": "R-hat", "mpsrf": "MPSRF", "nested_rhat": "nested R-hat"}


@dataclass(frozen=True)
class Ensemble:
    """Stands in a sampler's place in figures, when there are no chains."""

    outputs: Floats
    colour: str
    name: str = "calibrated models"

    def some_outputs(self, columns: Any) -> Floats:
        return self.outputs[:, columns]


class Sampler:
    def __init__(self, node: xr.DataTree, config: dict[str, Any], colour: str) -> None:
        self.node, self.colour = node, colour
        self.checks = node["convergence"]
        self.counts = self.checks.attrs
        self.name: str = self.counts["sampler"]
        self.settings, self.stopping = config["samplers"][self.name], config["stopping"]
        self.log_density = np.asarray(node["sample_stats/lp"].values)
        self.chains: int = self.log_density.shape[0]
        self.length: int = self.log_density.shape[1]

    def __getitem__(self, name: str) -> np.ndarray:
        return np.asarray(self.checks[name].values)

    def last(self, name: str) -> float:
        return float(self[name][-1])

    def draws(self, parameter: str) -> Floats:
        """(chain, draw)"""
        return self._posterior[parameter]

    @property
    def outputs(self) -> Floats:
        """(chain, draw, output)"""
        return np.asarray(self.node["posterior_predictive/outputs"].values)

    def some_outputs(self, columns: Any) -> Floats:
        """(member, output), thinned evenly along each chain."""
        step = math.ceil(self.chains * self.length / MOST_DRAWS)
        return np.concatenate(list(self.outputs[:, ::step][..., columns]), dtype=float)

    @property
    def spent_budget(self) -> bool:
        return bool(self.counts["budget_spent"])

    @property
    def first_stage(self) -> str | None:
        if self.settings["method"] == "refined":
            return "surrogate"
        return self.settings.get("two_stage", {}).get("first")

    @property
    def is_screened(self) -> bool:
        return self.first_stage is not None

    @cached_property
    def shortfalls(self) -> list[str]:
        """The targets that are missed, whichever test stopped the chains."""
        last = {name: self.last(name) for name in ("rhat", "mpsrf", "nested_rhat", "ess")}
        return missed_targets(last, self.stopping)

    @property
    def acceptance(self) -> tuple[float, float, float]:
        """In percent: by the first stage, by the full model of those that it saw, and overall."""
        proposed, passed, accepted = (
            int(self.counts[name]) for name in ("proposed", "screened_in", "accepted")
        )
        if not self.is_screened:
            return np.nan, 100 * accepted / proposed, 100 * accepted / proposed
        second = 100 * accepted / passed if passed else np.nan
        return 100 * passed / proposed, second, 100 * accepted / proposed

    @cached_property
    def _posterior(self) -> dict[str, Floats]:
        # A variable's own name may be respelt to suit the file format.
        arrays = self.node["posterior"].data_vars.values()
        return {array.attrs["long_name"]: array.values for array in arrays}


def missed_targets(found: Mapping[Any, float], settings: dict[str, Any]) -> list[str]:
    rule = Stopping(**{name: settings[name] for name in ("budget", "rhat", "mpsrf", "ess")})
    return [_shortfall(name, found[name], target) for name, target in rule.missed(found).items()]


def _shortfall(name: str, value: float, target: float) -> str:
    if name in FACTORS:
        return f"{FACTORS[name]} is {ratio(value)} (target {target:g} or less)"
    size = number(value, 2) if np.isfinite(value) else "undefined"
    return f"the least ESS is {size} (target {target:,.0f} or more)"
