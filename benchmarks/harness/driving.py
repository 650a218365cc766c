"""The driver alone, on work that costs nothing."""

from dataclasses import dataclass

import numpy as np
from harness.processes import timed

from stratcal.parallel.job import run_job


@dataclass
class Cheap:
    outputs: int
    fingerprint = "cheap"

    def __call__(self, rows):
        return {"y": rows[:, :1] * np.arange(self.outputs)}


def members(count, parameters):
    return np.random.default_rng(0).random((count, parameters))


def driven(scenario, folder, *arguments):
    """On the root, the seconds of `scenario(driver, ...)` with the folder's opening and closing."""
    found = []

    def drive(job):
        with job.driver(folder) as driver:
            return scenario(driver, *arguments)

    def lead(job):
        found.append(timed(drive, job))
        return 0

    run_job(lead)
    return found[0] if found else None
