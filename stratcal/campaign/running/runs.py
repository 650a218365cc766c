"""Gives the outputs of members, running only those that are not stored."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from stratcal.arrays import Arrays, Floats, Mask
from stratcal.campaign.running.failures import Failures
from stratcal.campaign.running.simulation import Simulation
from stratcal.parallel.driver import Driver, Tolerance
from stratcal.parallel.tasks import Read
from stratcal.problem.model import Problem


@dataclass(frozen=True)
class Observe:
    observe: Callable[[Arrays], Floats]

    def __call__(self, records: Arrays) -> Arrays:
        return {"outputs": self.observe(records), "seconds": records["seconds"]}


@dataclass
class Runner:
    """A failed run's outputs are NaN, and `failures` has its reason."""

    driver: Driver
    problem: Problem
    work: Simulation
    failures: Failures
    seconds: float = field(default=0.0, init=False)  # a run's usual time, as it was stored

    def at_values(self, stage: str, values: Floats) -> Floats:
        """Stops the campaign if too many fail."""
        most = self.failures.most_share * len(values)
        return self._attempt(stage, values, Tolerance(most, self._conditions, self.failures.retry))

    def at_germs(self, stage: str, germs: Floats) -> Floats:
        return self.at_values(stage, self.problem.model.parameters.values(germs))

    def foresee(self, designs: Callable[[], Iterable[Floats]]) -> None:
        """Is told of the germs of several stages, in case it gains by asking for them at once."""

    def read(self, stage: str, values: Floats, read: Read) -> Arrays:
        """Something else of the records of those members that succeed. `read` is picklable."""
        tolerance = Tolerance(conditions=self._conditions)
        found = self.driver.attempt(
            stage, self.work, values, read, tolerance, self.work.least_batch
        )
        return {name: array[found.sound] for name, array in found.results.items()}

    def for_chains(self, stage: str, values: Floats, retry: bool) -> Floats:
        """Whatever the time limit, since another outcome would void the rest of a chain."""
        return self._attempt(stage, values, Tolerance(retry=retry))

    @property
    def _conditions(self) -> str:
        return f"limit {self.work.time_limit}"

    def _attempt(self, stage: str, values: Floats, tolerance: Tolerance) -> Floats:
        work, read = self.work, Observe(self.problem.observe)
        found = self.driver.attempt(stage, work, values, read, tolerance, work.least_batch)
        self.failures.add(stage, ((values[row], why) for row, why in found.failures.items()))
        if len(found.failures) > tolerance.most:
            self.failures.refuse(stage, values[found.sound], len(found.failures), len(values))
        if not found.results:
            return np.full((len(values), len(self.problem.outputs)), np.nan)
        self.seconds = float(np.median(found.results["seconds"][found.sound]))
        return found.results["outputs"]


def succeeded(outputs: Floats) -> Mask:
    return np.asarray(np.isfinite(outputs).all(axis=1))
