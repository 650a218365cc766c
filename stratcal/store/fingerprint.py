"""Short names for all that a result depends on."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.arrays import Floats

KEY = np.dtype("S16")
Keys = NDArray[np.bytes_]


def fingerprint(*parts: Any) -> str:
    """32 hex digits that are the same in every process, and change when any part does.

    Parts are None, strings, bytes, numbers, arrays, and lists, tuples, dicts and dataclasses of
    them. A list counts as the equal tuple, and a numpy scalar as the equal Python one. The order
    of a dict counts, since it often gives the order of columns.
    """
    digest = hashlib.blake2b(digest_size=16)
    for token in _tokens(parts):
        digest.update(len(token).to_bytes(8, "little"))
        digest.update(token)
    return digest.hexdigest()


def row_keys(work: str, rows: Floats) -> Keys:
    """The 16 bytes under which each row's result is stored, given the work's fingerprint."""
    key = bytes.fromhex(fingerprint(work))
    digests = (hashlib.blake2b(key + row.tobytes(), digest_size=16).digest() for row in rows)
    return np.fromiter(digests, KEY, len(rows))


def outline(part: Any) -> Any:
    """The part without its floating-point numbers, which differ between kinds of processor."""
    match part:
        case np.ndarray():
            return part.shape
        case float() | np.floating():
            return None
        case list() | tuple():
            return [outline(item) for item in part]
        case _ if dataclasses.is_dataclass(part):
            fields = [getattr(part, field.name) for field in dataclasses.fields(part)]
            return type(part).__name__, outline(fields)
    return part


def _tokens(part: Any) -> Iterator[bytes]:
    """Each part says what it is and how long, so no two structures give the same tokens."""
    match part:
        case np.generic():
            yield from _tokens(part.item())
        case None | bool() | int() | float() | str() | bytes():
            yield ascii(part).encode()
        case np.ndarray() if not part.dtype.hasobject:
            yield f"array {part.dtype.descr} {part.shape}".encode()
            yield part.tobytes()
        case list() | tuple():
            yield f"sequence {len(part)}".encode()
            for item in part:
                yield from _tokens(item)
        case Mapping():
            yield b"mapping"
            yield from _tokens(list(part.items()))
        case _ if dataclasses.is_dataclass(part) and not isinstance(part, type):
            yield f"dataclass {type(part).__name__}".encode()
            yield from _tokens({f.name: getattr(part, f.name) for f in dataclasses.fields(part)})
        case _:
            raise TypeError(f"cannot fingerprint this {type(part).__name__}: {part!r}")
