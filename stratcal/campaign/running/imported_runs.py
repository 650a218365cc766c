"""Serves a campaign from imported runs, and stops it with a design when it needs more."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.running.exchange import Exchange
from stratcal.campaign.running.runs import Runner, succeeded
from stratcal.errors import Awaiting
from stratcal.parallel.driver import Tolerance


@dataclass
class ImportedRunner(Runner):
    exchange: Exchange

    def foresee(self, designs: Callable[[], Iterable[Floats]]) -> None:
        self._find(self.problem.model.parameters.values(np.concatenate(list(designs()))))

    def _attempt(self, stage: str, values: Floats, tolerance: Tolerance) -> Floats:
        outputs = self._find(values)
        sound = succeeded(outputs)
        outputs[~sound] = np.nan
        self.failures.add(
            stage, ((one, "imported without all its values") for one in values[~sound])
        )
        if (failed := int((~sound).sum())) > tolerance.most:
            self.failures.refuse(stage, values[sound], failed, len(values))
        with self.driver.open_ended(stage) as progress:
            progress.note = f"{len(values):,} imported runs"
        return outputs

    def _find(self, values: Floats) -> Floats:
        runs, imported = self.exchange.run_names(values), self.exchange.imported
        is_missing = np.array([run not in imported for run in runs])
        if self.failures.retry:
            is_missing |= [run in imported and np.isnan(imported[run]).any() for run in runs]
        if is_missing.any():
            design = self.exchange.write_design(values[is_missing])
            count = len(set(np.array(runs)[is_missing]))
            raise Awaiting(
                f"The campaign needs the runs in {design} ({count:,}). Fill in their outputs, "
                "give that table to `stratcal import`, and run again."
            )
        return np.array([imported[run] for run in runs])
