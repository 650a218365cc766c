"""The full model as the driver's work. Whatever goes wrong in a run costs that member alone."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends import gpu
from stratcal.backends.devices import Device
from stratcal.errors import InputError
from stratcal.parallel.child import Child, Ended
from stratcal.parallel.tasks import Partial
from stratcal.problem.model import Model
from stratcal.store.fingerprint import fingerprint

GPU_BATCH = 1024
LONGEST_REASON = 500

_children: dict[tuple[str, Device], Child] = {}


@dataclass(frozen=True)
class Simulation:
    """Gives the model's records, and each run's `seconds`."""

    model: Model
    device: Device
    time_limit: float | None
    fingerprint: str

    @staticmethod
    def of(model: Model, device: Device, time_limit: float | None = None) -> "Simulation":
        """Compiles here, on the root, so that the other ranks find the kernel in the cache."""
        model.simulate(model.parameters.median()[:0], "cpu")
        return Simulation(model, device, time_limit, fingerprint(model.identity))

    @property
    def least_batch(self) -> int:
        return GPU_BATCH if self.device == "cuda" else 1

    def __call__(self, values: Floats) -> Partial:
        if len(values) > 1 and self.time_limit is not None and self.device == "cpu":
            return _joined([self(member[None]) for member in values], range(len(values)))
        outcome = self._together(values)
        if not isinstance(outcome, str):
            return _without_gaps(outcome)
        if len(values) == 1:
            return Partial({}, {0: " ".join(outcome.split())[:LONGEST_REASON]})
        half = len(values) // 2
        return _joined([self(values[:half]), self(values[half:])], (0, half))

    def _together(self, values: Floats) -> Arrays | str:
        if self.time_limit is None:
            return _records_or_reason(self.model, self.device, values)
        child = Child(partial(_prepare_child, self.model, self.device, gpu.bound))
        child = _children.setdefault((self.fingerprint, self.device), child)
        try:
            return child(values, self.time_limit)
        except Ended as end:
            return str(end)


def _joined(parts: list[Partial], starts: Iterable[int]) -> Partial:
    records = [part.results for part in parts if part.results]
    names = records[0] if records else ()
    return Partial(
        {name: np.concatenate([each[name] for each in records]) for name in names},
        {
            start + at: reason
            for start, part in zip(starts, parts, strict=True)
            for at, reason in part.failures.items()
        },
    )


def _records_or_reason(model: Model, device: Device, values: Floats) -> Arrays | str:
    started = time.perf_counter()
    try:
        records = model.simulate(values, device)
    except InputError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        # A sick machine fails quickly, so it would draw task after task and fail them all.
        if isinstance(error, MemoryError) or "cuda" in type(error).__module__:
            raise
        return f"{type(error).__name__}: {error}"
    seconds = (time.perf_counter() - started) / len(values)
    return records | {"seconds": np.full(len(values), seconds, np.float32)}


def _prepare_child(model: Model, device: Device, card: int) -> Callable[[Floats], Arrays | str]:
    if device == "cuda":
        gpu.bind(card)
    model.simulate(model.parameters.median()[:0], device)
    return partial(_records_or_reason, model, device)


def _without_gaps(records: Arrays) -> Partial:
    failures: dict[int, str] = {}
    for name, array in records.items():
        if not (finite := np.isfinite(array)).all():
            for at in np.flatnonzero(~finite.reshape(len(array), -1).all(axis=1)):
                failures.setdefault(int(at), f"NaN or infinity in its {name}")
    if failures:
        records = {name: np.delete(array, list(failures), 0) for name, array in records.items()}
    return Partial(records, failures)
