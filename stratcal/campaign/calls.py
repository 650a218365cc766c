"""Costly calls, such as fits, stored like runs."""

import dataclasses
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.methods import NUMERICS_VERSION
from stratcal.parallel.driver import Driver
from stratcal.store.fingerprint import fingerprint

END = b"."  # NumPy strips the zeros with which a zip file ends


@dataclass(frozen=True)
class Call:
    """Of a module's own function, which gives a dict of arrays or declares a dataclass."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    name: str

    @staticmethod
    def of(function: Callable[..., Any], *arguments: Any) -> "Call":
        return Call(
            function, arguments, fingerprint(NUMERICS_VERSION, function.__qualname__, arguments)
        )

    def given(self, *more: Any) -> "Call":
        """With further arguments, and without hashing the first ones again."""
        return Call(self.function, (*self.arguments, *more), fingerprint(self.name, more))

    @property
    def row(self) -> tuple[float, ...]:
        """The name, in pieces that a float holds exactly."""
        return tuple(float(int(self.name[at : at + 8], 16)) for at in range(0, 32, 8))

    def packed(self) -> bytes:
        archive, arrays = io.BytesIO(), dict(_flattened(self.function(*self.arguments)))
        np.savez(archive, **arrays)
        return archive.getvalue() + END

    def unpacked(self, packed: bytes) -> Any:
        with np.load(io.BytesIO(packed.removesuffix(END))) as arrays:
            return _rebuilt(get_type_hints(self.function).get("return"), dict(arrays))


@dataclass(frozen=True)
class _Calls:
    by_row: dict[tuple[float, ...], Call]
    fingerprint = "calls"

    def __call__(self, rows: Floats) -> Arrays:
        return {"npz": np.array([self.by_row[tuple(row)].packed() for row in rows.tolist()])}


def stored_calls(driver: Driver, stage: str, calls: Sequence[Call]) -> list[Any]:
    work = _Calls({call.row: call for call in calls})
    found = driver.map(stage, work, np.array([call.row for call in calls]))["npz"]
    return [call.unpacked(packed) for call, packed in zip(calls, found, strict=True)]


def _flattened(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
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
