"""Full-model runs as the driver's work, on the device that start-up chose."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends.devices import Device
from stratcal.errors import InputError
from stratcal.parallel.driver import Driver
from stratcal.parallel.interrupts import interruptible
from stratcal.problem.model import Model, Problem
from stratcal.store.fingerprint import fingerprint

DeviceChoice = Literal["auto", "cpu", "cuda"]
TASK_SECONDS = 0.4  # of one core: hides the cost of a message, and a kill loses little
MOST_IN_A_TASK = 256
GPU_BATCH_FACTOR = 64
# Thresholds in a model magnify rounding, so devices agree only to about the time step's error.
MATCH = 0.03


@dataclass(frozen=True)
class Simulation:
    model: Model
    device: Device
    fingerprint: str

    def __call__(self, values: Floats) -> Arrays:
        return self.model.simulate(values, self.device)


def simulation(model: Model, choice: DeviceChoice, has_gpu: bool) -> Simulation:
    """Compiles here, on the root, so that the other ranks find the kernel in the cache."""
    if choice == "cuda" and not has_gpu:
        raise InputError(
            "--device cuda needs an NVIDIA GPU for every rank, and one has none that works; use "
            "--device cpu, or check nvidia-smi and install the extra with pip install '.[cuda]'"
        )
    model.simulate(model.parameters.median()[:0], "cpu")
    device: Device = "cpu"
    if has_gpu and choice != "cpu":
        if not (fault := _gpu_fault(model)):
            device = "cuda"
        elif choice == "cuda":
            raise InputError(f"--device cuda: {fault}; use --device cpu")
        else:
            print(f"Using the CPU, since {fault}.", flush=True)
    return Simulation(model, device, fingerprint(model.identity))


def _gpu_fault(model: Model) -> str | None:
    member = model.parameters.median()
    expected = _flattened(interruptible(model.simulate, member, "cpu"))
    try:
        found = _flattened(model.simulate(member, "cuda"))
    except Exception as error:
        return f"the GPU could not run the model ({type(error).__name__}: {error})"
    if np.linalg.norm(found - expected) <= MATCH * np.linalg.norm(expected):
        return None
    return "a member run on the GPU did not match the same member on the CPU"


def _flattened(records: Arrays) -> Floats:
    return np.concatenate([record.ravel() for record in records.values()], dtype=float)


def cpu_seconds(model: Model, member: Floats) -> float:
    """The best of a few runs, if they are quick, since the first finds cold caches."""

    def best() -> float:
        times: list[float] = []
        while len(times) < 3 and sum(times) < TASK_SECONDS:
            start = time.perf_counter()
            model.simulate(member, "cpu")
            times.append(time.perf_counter() - start)
        return min(times)

    return interruptible(best)


def batch_size(work: Simulation, seconds_each: float) -> int:
    """Any size gives the same bits, since runs are stored one by one."""
    size = int(np.clip(TASK_SECONDS / seconds_each, 1, MOST_IN_A_TASK))
    return size * (GPU_BATCH_FACTOR if work.device == "cuda" else 1)


class Runner:
    """Gives the outputs of members, running only those that are not stored."""

    def __init__(self, driver: Driver, problem: Problem, work: Simulation) -> None:
        self.driver, self.problem, self.work = driver, problem, work
        member = work.model.parameters.median()
        work.model.simulate(member[:0], "cpu")  # compiles
        self.batch = batch_size(work, cpu_seconds(work.model, member))

    def attempt(self, stage: str, values: Floats) -> Floats:
        """A failed run gives NaN."""

        def read(records: Arrays) -> Arrays:
            return {"outputs": self.problem.observe(records)}

        return self.driver.map(stage, self.work, values, self.batch, read)["outputs"]

    def at_values(self, stage: str, values: Floats) -> Floats:
        """For stages that cannot do without any of their runs."""
        outputs = self.attempt(stage, values)
        if (failed := ~np.isfinite(outputs).all(axis=1)).any():
            member = zip(self.work.model.parameters.names, values[failed][0], strict=True)
            raise InputError(
                f"{stage}: the model failed; check the units and narrow the priors. "
                f"The member had {', '.join(f'{name} = {value:g}' for name, value in member)}"
            )
        return outputs

    def at_germs(self, stage: str, germs: Floats) -> Floats:
        return self.at_values(stage, self.problem.model.parameters.values(germs))
