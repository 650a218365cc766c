"""The members that failed: `failures.csv`, and the rule that stops a campaign with too many."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.table import write_table
from stratcal.methods.failure_ranges import failure_ranges
from stratcal.problem.parameters import Parameters

FILE_NAME = "failures.csv"
LABELS = ("failed_in", "reason")
WRITE_AFTER_SECONDS = 10.0


@dataclass
class Failures:
    parameters: Parameters
    most_share: float
    retry: bool = False
    path: Path | None = None
    _by_stage: dict[str, dict[bytes, str]] = field(default_factory=dict)
    _written: float = -np.inf

    def add(self, stage: str, members: Iterable[tuple[Floats, str]]) -> None:
        if found := {values.tobytes(): reason for values, reason in members}:
            self._by_stage.setdefault(stage, {}).update(found)
            if time.monotonic() - self._written > WRITE_AFTER_SECONDS:
                self._write()

    def members(self) -> list[tuple[str, str, Floats]]:
        """Stage, reason and values, in an order that does not depend on which failed first."""
        return [
            (stage, reason, np.frombuffer(values))
            for stage, found in self._by_stage.items()
            for values, reason in sorted(found.items())
        ]

    def forget(self, stage: str) -> None:
        self._by_stage.pop(stage, None)

    def refuse(self, stage: str, sound: Floats, count: int, runs: int) -> NoReturn:
        found = self._by_stage[stage]
        reason, _ = Counter(found.values()).most_common(1)[0]
        if runs == 1:
            raise InputError(f"{stage}: the run failed: {reason}. Its values are in {self.path}")
        failed = np.array([np.frombuffer(values) for values in found])
        raise InputError(
            f"{stage}: {count:,} of {runs:,} runs have failed, more than "
            f"failures.most_share = {self.most_share:g} allows.\n"
            f"The commonest reason: {reason}\n{self._whereabouts(failed, sound)}\n"
            f"They are listed in {self.path}. Mend the cause, narrow the priors or raise "
            "failures.most_share; "
            "if the cause has passed, add --retry-failed"
        )

    def remark(self) -> str:
        counts = [f"{stage} {len(found):,}" for stage, found in self._by_stage.items()]
        return (
            f"Some runs failed ({', '.join(counts)}), and {FILE_NAME} says why. "
            "The results hold only for parameters with which the model runs."
        ) * bool(counts)

    @contextmanager
    def listing(self) -> Iterator[None]:
        """Leaves the file up to date, however the block ends."""
        try:
            yield
        except BaseException:
            with suppress(InputError):  # which must not hide the first fault
                if self._by_stage:
                    self._write()
            raise
        self._write()

    def _whereabouts(self, failed: Floats, sound: Floats) -> str:
        if not len(sound):
            return "No run has succeeded."
        lines = [
            f"  {one.describe(self.parameters.names[one.parameter])}: {one.failed_share:.0%} of "
            f"the failed runs, and {one.sound_share:.0%} of the others"
            for one in failure_ranges(failed, sound)
        ]
        return "\n".join(["Where they lie:", *lines]) if lines else "No parameter sets them apart."

    def _write(self) -> None:
        self._written = time.monotonic()
        if self.path and self._by_stage:
            rows = ((stage, reason, *values.tolist()) for stage, reason, values in self.members())
            write_table(self.path, [*LABELS, *self.parameters.names], rows)
        elif self.path:
            self.path.unlink(missing_ok=True)
