"""Costly calls, such as fits, stored like runs."""

import dataclasses
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, get_args, get_type_hints

import numpy as np

from stratcal.arrays import Arrays, Floats, to_host
from stratcal.backends import gpu
from stratcal.backends.devices import Device
from stratcal.methods import NUMERICS_VERSION
from stratcal.parallel.driver import Driver, Tolerance
from stratcal.store.fingerprint import fingerprint

END = b"."  # NumPy strips the zeros with which a zip file ends


@dataclass(frozen=True)
class Call:
    """Of a module's own function, which gives a dict of arrays or declares a dataclass."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    name: str
    device: Device = "cpu"  # to which its arrays of floats go; no part of its name
    piece: int | None = None  # of the list that the function gives

    @staticmethod
    def of(function: Callable[..., Any], *arguments: Any, device: Device = "cpu") -> "Call":
        name = fingerprint(NUMERICS_VERSION, function.__qualname__, arguments)
        return Call(function, arguments, name, device)

    def given(self, *more: Any) -> "Call":
        """With further arguments, and without hashing the first ones again."""
        return replace(self, arguments=(*self.arguments, *more), name=fingerprint(self.name, more))

    def numbered(self, count: int, at_once: int) -> Iterator["Call"]:
        """For a function that takes a range of numbers last, and gives a result for each.

        A rank that needs one result of a range computes them all, since BLAS rounds by the size of
        its arrays, and the bits must not depend on which rank was given what.
        """
        for first in range(0, count, at_once):
            numbers = range(first, min(first + at_once, count))
            whole = replace(self, arguments=(*self.arguments, numbers))
            for piece, number in enumerate(numbers):
                yield replace(whole, name=fingerprint(self.name, number), piece=piece)

    @property
    def row(self) -> tuple[float, ...]:
        """The name, in pieces that a float holds exactly."""
        return tuple(float(int(self.name[at : at + 8], 16)) for at in range(0, 32, 8))

    def result(self) -> Any:
        if self.device == "cuda":
            import cupyx

            try:
                with cupyx.errstate(linalg="raise"):  # or a factorisation would fail silently
                    return self.function(*_floats_on_gpu(self.arguments))
            except (MemoryError, ImportError) as error:  # CuPy loads cuBLAS at its first use
                print(f"One task uses the CPU, since the GPU could not: {error}", flush=True)
        return self.function(*self.arguments)

    def packed(self, result: Any) -> bytes:
        archive, own = io.BytesIO(), result if self.piece is None else result[self.piece]
        arrays: dict[str, Any] = {name: to_host(array) for name, array in _flattened(own)}
        np.savez(archive, **arrays)
        return archive.getvalue() + END

    def unpacked(self, packed: bytes) -> Any:
        kind = get_type_hints(self.function).get("return")
        with np.load(io.BytesIO(packed.removesuffix(END))) as arrays:
            return _rebuilt(kind if self.piece is None else get_args(kind)[0], dict(arrays))


@dataclass(frozen=True)
class _Calls:
    by_row: dict[tuple[float, ...], Call]
    fingerprint = "calls"

    def __call__(self, rows: Floats) -> Arrays:
        calls, packed = (self.by_row[tuple(row)] for row in rows.tolist()), []
        for _, (first, *rest) in groupby(calls, lambda call: (call.function, id(call.arguments))):
            result = first.result()
            packed += [call.packed(result) for call in (first, *rest)]
        return {"npz": np.array(packed)}


def stored_calls(driver: Driver, stage: str, calls: Sequence[Call]) -> list[Any]:
    work, rows = _Calls({call.row: call for call in calls}), np.array([call.row for call in calls])
    together = 1 + max(call.piece or 0 for call in calls)
    found = driver.attempt(stage, work, rows, None, Tolerance(), unit=together).results["npz"]
    return [call.unpacked(packed) for call, packed in zip(calls, found, strict=True)]


def _floats_on_gpu(value: Any) -> Any:
    """Integers and masks stay on the host, where they steer the work."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return gpu.array(value)
    if isinstance(value, list | tuple):
        return [_floats_on_gpu(item) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{k: _floats_on_gpu(v) for k, v in _fields(value).items()})
    return value


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _flattened(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if not isinstance(value, Mapping):
        yield path.removesuffix("/"), value
        return
    for name, part in value.items():
        yield from _flattened(part, f"{path}{name}/")


def _rebuilt(kind: Any, arrays: Arrays) -> Any:
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return arrays
    parts = {}
    for name, hint in get_type_hints(kind).items():
        inner = {
            k.removeprefix(f"{name}/"): v for k, v in arrays.items() if k.startswith(f"{name}/")
        }
        parts[name] = arrays[name][()] if name in arrays else _rebuilt(hint, inner)
    return kind(**parts)
