"""The full model as the driver's work. Whatever goes wrong in a run costs that member alone."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.backends import gpu
from stratcal.backends.devices import Device
from stratcal.errors import InputError, JobFault, is_the_machines
from stratcal.models.own.program import Program
from stratcal.parallel.child import Child, Ended
from stratcal.parallel.tasks import Partial
from stratcal.problem.model import Model, SomeFailed
from stratcal.store.fingerprint import fingerprint

MEMBERS_PER_MULTIPROCESSOR = 8  # several turns of blocks, so that few stand idle at the end
MOST_BATCH_BYTES = 256_000_000  # of records, which the host must hold and store
LONGEST_REASON = 800

_children: dict[tuple[str, Device], Child] = {}


@dataclass(frozen=True)
class Simulation:
    """Gives the model's records, and each run's `seconds`."""

    model: Model
    device: Device
    time_limit: float | None
    fingerprint: str
    least_batch: int = 1  # the members that fill the device

    @staticmethod
    def of(model: Model, device: Device, time_limit: float | None = None) -> "Simulation":
        """Compiles here, on the root, so that the other ranks find the kernel in the cache."""
        empty = model.simulate(model.parameters.median()[:0], device)
        least = _gpu_batch(empty) if device == "cuda" else 1
        return Simulation(model, device, time_limit, fingerprint(model.identity), least)

    @property
    def _needs_a_child(self) -> bool:
        return self.time_limit is not None and not isinstance(self.model, Program)

    def __call__(self, values: Floats) -> Partial:
        if len(values) > 1 and self._needs_a_child and self.device == "cpu":
            return joined([self(member[None]) for member in values], range(len(values)))
        outcome = self._together(values)
        if not isinstance(outcome, str):
            return outcome
        if len(values) == 1:
            return Partial({}, {0: _brief(outcome)})
        half = len(values) // 2
        return joined([self(values[:half]), self(values[half:])], (0, half))

    def _together(self, values: Floats) -> Partial | str:
        if self.time_limit is None or not self._needs_a_child:
            return _records_or_reason(self.model, self.device, values)
        child = Child(partial(_prepare_child, self.model, self.device, gpu.bound))
        child = _children.setdefault((self.fingerprint, self.device), child)
        try:
            return child(values, self.time_limit)
        except Ended as end:
            return str(end)


def end_children() -> None:
    while _children:
        _children.popitem()[1].close()


def joined(parts: list[Partial], starts: Iterable[int]) -> Partial:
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


def _gpu_batch(records: Arrays) -> int:
    each = sum(math.prod(array.shape[1:]) * array.itemsize for array in records.values())
    return min(
        MEMBERS_PER_MULTIPROCESSOR * gpu.multiprocessors(), MOST_BATCH_BYTES // (each + 1) + 1
    )


def _records_or_reason(model: Model, device: Device, values: Floats) -> Partial | str:
    started = time.perf_counter()
    reasons = {}
    try:
        records = model.simulate(values, device)
    except SomeFailed as some:
        records, reasons = some.records, {at: _brief(why) for at, why in some.reasons.items()}
    except JobFault:
        raise
    except InputError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        if is_the_machines(error):
            raise
        return f"{type(error).__name__}: {error}"
    seconds = (time.perf_counter() - started) / len(values)
    return _without_gaps(records | {"seconds": np.full(len(values), seconds, np.float32)}, reasons)


def _brief(reason: str) -> str:
    """Its end stays, which may name a folder."""
    text, half = " ".join(reason.split()), LONGEST_REASON // 2
    return text if len(text) <= LONGEST_REASON else f"{text[:half]} ... {text[-half:]}"


def _prepare_child(model: Model, device: Device, card: int) -> Callable[[Floats], Partial | str]:
    if device == "cuda":
        gpu.bind(card)
    model.simulate(model.parameters.median()[:0], device)
    return partial(_records_or_reason, model, device)


def _without_gaps(records: Arrays, failures: dict[int, str]) -> Partial:
    for name, array in records.items():
        if not (finite := np.isfinite(array)).all():
            for at in np.flatnonzero(~finite.reshape(len(array), -1).all(axis=1)):
                failures.setdefault(int(at), f"NaN or infinity in its {name}")
    if failures:
        records = {name: np.delete(array, list(failures), 0) for name, array in records.items()}
    return Partial(records, failures)
