"""How well one quantity of one data set is fitted, by the errors that the config gave it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from stratcal.arrays import Floats
from stratcal.report.view.results import WATER_DEPTH, Results, beyond
from stratcal.report.wording import number

OUTLIER = 3  # errors


@dataclass(frozen=True)
class Fit:
    dataset: str
    quantity: str
    unit: str
    data: pd.DataFrame
    settings: dict[str, Any]  # of its errors

    @property
    def name(self) -> str:
        if self.quantity == self.dataset:
            return f"“{self.dataset}”"
        return f"{self.quantity} in “{self.dataset}”"

    @property
    def tails(self) -> float | None:
        return self.settings.get("heavy_tails")

    @property
    def has_unknown_size(self) -> bool:
        return self.settings.get("unknown_size", False)

    def exceeded(self, chance: float) -> float:
        """The misfit, in errors, that noise exceeds with this chance."""
        return -(special.stdtrit(self.tails, chance) if self.tails else special.ndtri(chance))

    @property
    def error(self) -> float:
        return rms(self.data.error)

    @property
    def ratio(self) -> float:
        """The median's misfit over the stated error, rid of correlation."""
        return rms(self.data.residual)

    @property
    def times(self) -> str:
        return f"{self.ratio:.1f}" if self.ratio < 100 else number(self.ratio)

    @cached_property
    def size(self) -> float:
        """The factor on the stated errors: 1, unless it was left to the data."""
        if not self.has_unknown_size:
            return 1.0
        return self.data.residual.abs().median() / self.exceeded(0.25) if self.tails else self.ratio

    @property
    def outliers(self) -> pd.DataFrame:
        """The worst first."""
        far = self.data[self.data.residual.abs() > OUTLIER * max(self.size, 1)]
        return far.sort_values("residual", key=np.abs, ascending=False, kind="stable")

    def misfit(self, modelled: ArrayLike) -> Floats:
        """Its root mean square along the last axis, in the data's unit."""
        return rms(beyond(self.data, modelled))


def fits(results: Results) -> list[Fit]:
    kinds, found = results.data.groupby(["dataset", "quantity", "unit"], sort=False), []
    for (dataset, quantity, unit), data in kinds:
        # Ranges state their own doubt, so the data set's kind of error does not apply to them.
        settings = {} if quantity == WATER_DEPTH else results.config["observations"][dataset]
        found.append(Fit(dataset, quantity, unit, data, settings))
    return found


def worst(everything: list[Fit], most: int) -> list[Fit]:
    """All in their own order, if they are few."""
    if len(everything) <= most:
        return everything
    return sorted(everything, key=lambda fit: -fit.ratio)[:most]


def rms(values: ArrayLike) -> Any:
    return np.sqrt(np.mean(np.square(np.asarray(values)), axis=-1))
