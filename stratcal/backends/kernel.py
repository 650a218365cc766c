"""A kernel's description, and the copies of its functions that a backend compiles."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

NOTHING = np.zeros(1, [("unused", np.uint8)])  # for a kernel whose members share nothing


@dataclass(frozen=True)
class Kernel:
    """`entry(shared, member, work, result)` takes four records.

    The first is read-only and the same for all members. The last two start as zeros. A GPU keeps
    as many of the work's fields in shared memory as fit, so list the busiest first.
    """

    entry: Callable[..., None]
    member: np.dtype[Any]
    work: np.dtype[Any]
    result: np.dtype[Any]
    lanes: int  # how many lanes a member can keep busy
    shared: np.dtype[Any] = NOTHING.dtype
    idle: frozenset[Callable[..., None]] = (
        frozenset()
    )  # calls to these do nothing, and compile fast

    @property
    def records(self) -> tuple[np.dtype[Any], ...]:
        return self.shared, self.member, self.work, self.result

    @cached_property
    def checksum(self) -> str:
        """Numba's cache sees neither other files nor record layouts, so names must carry them."""
        files = {Path(inspect.getfile(function)) for function in _reachable(self.entry)}
        digest = hashlib.sha256(
            repr((self.records, sorted(f.__name__ for f in self.idle))).encode()
        )
        for file in sorted(files | set(Path(__file__).parent.glob("*.py"))):
            digest.update(file.read_bytes())
        return digest.hexdigest()[:16]

    def build(self, jit: Callable[[Any], Any], primitives: dict[str, Any], top: Any = None) -> Any:
        """Copy the entry, or `top`, and all that it calls, with `primitives` swapped in."""
        built: dict[Any, Any] = {}

        def copy(function: Any) -> Any:
            function = _nothing if function in self.idle else function
            if function not in built:
                called = _called(function)
                scope = function.__globals__ | {
                    name: copy(primitives.get(name, callee)) for name, callee in called.items()
                }
                twin = FunctionType(function.__code__, scope)
                twin.__qualname__ = f"{function.__name__}_{self.checksum}"
                built[function] = jit(twin)
            return built[function]

        return copy(top or self.entry)


def record(**fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A record type from `name=(dtype, *shape)`, with fields in the order given."""
    layout = [(name, dtype, tuple(shape)) for name, (dtype, *shape) in fields.items()]
    return np.dtype(layout, align=True)


def _nothing(*_: Any) -> None:
    pass


def _called(function: Any) -> dict[str, FunctionType]:
    found = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    return {name: value for name, value in found.items() if isinstance(value, FunctionType)}


def _reachable(function: Any) -> Iterator[Any]:
    yield function
    for callee in _called(function).values():
        yield from _reachable(callee)
