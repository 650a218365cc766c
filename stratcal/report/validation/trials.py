"""`validation.nc` as a few tables, and whether each row's bands hold."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from stratcal.report.view.stored import Stored
from stratcal.store.results import VALIDATION_NAME, read_results

NOMINAL = 0.9
FALSE_ALARMS = 0.05  # for the pooled values, and again for all the other rows together
WEAK = 0.1  # a margin beyond this would let bands that hold 80% pass
MOST_ROWS = 40
WHOLE = ", whole column"
POOLS = "all", "all fractions"
HOLD, NARROW, WIDE = "hold", "too narrow", "too wide"


class Trials(Stored):
    @property
    def by_wells(self) -> bool:
        return self.tree.attrs["kind"] == "wells"

    @property
    def site(self) -> str:
        """What is left out in turn."""
        return "site" if self.is_own else "well"

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.table("trial", "trials")

    @cached_property
    def values(self) -> pd.DataFrame:
        table = self.table("value", "values")
        return table.assign(
            inside=table.truth.between(table.p05, table.p95),
            whole=table.label.str.endswith(WHOLE),
            unit=self["outputs/unit"][table.output_index],
        )

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The summary. `margin` is how far chance alone could take `coverage` from 90%."""
        table, trials = self.table("row", "summary"), len(self.trials)
        # Few trials measure the error badly. Sound bands keep it between that of independent
        # values, and that of values which all miss together.
        variance = NOMINAL * (1 - NOMINAL)
        least, most = (np.sqrt(variance / np.minimum(table["count"], n)) for n in (np.inf, trials))
        error = table.coverage_error.fillna(most).clip(least, most)
        is_pooled = table.index == self._pooled(table)
        chance = FALSE_ALARMS / 2 / np.where(is_pooled, 1, len(table) - 1)
        margin = -special.stdtrit(max(trials - 1, 1), chance) * error
        coverage = table.inside / table["count"]
        misses = [coverage < NOMINAL - margin, coverage > NOMINAL + margin]
        return table.assign(
            coverage=coverage,
            margin=margin,
            verdict=np.select(misses, [NARROW, WIDE], HOLD),
            gain=1 - table.crps / table.prior_crps,
            is_pooled=is_pooled,
        )

    @property
    def pooled(self) -> pd.Series:
        return self.rows[self.rows.is_pooled].iloc[0]

    @property
    def shown_rows(self) -> pd.DataFrame:
        """If there are too many, the pooled one and those that stray farthest."""
        rows = self.rows
        stray = ((rows.coverage - NOMINAL).abs() / rows.margin).mask(rows.is_pooled, np.inf)
        return rows.loc[stray.nlargest(MOST_ROWS).index].sort_index()

    @property
    def with_rivals(self) -> pd.DataFrame:
        """The rows that had enough wells to interpolate between."""
        rows = self.rows.round(6)  # a spline through equal values errs by rounding alone
        return rows[rows.spline_rmse.notna()] if "spline_rmse" in rows else rows.head(0)

    @staticmethod
    def _pooled(table: pd.DataFrame) -> int:
        """The row with the most values. A pool comes after the rows that it is made of."""
        return table["count"][::-1].idxmax()


def read_trials(folder: Path) -> Trials:
    return Trials(read_results(folder, VALIDATION_NAME))
