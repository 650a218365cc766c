"""Finished rows, in HDF5 files that are written once.

A shard is named `v<format>-<work>-<random>-<CRC-32 of the file>.h5`. It holds the rows of one
work: `keys` (n, 16) and an array under `results/` for each result, with leading axis n.
"""

import io
import logging
import time
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from urllib.parse import quote, unquote

import h5py
import numpy as np

from stratcal.arrays import Arrays
from stratcal.errors import InputError
from stratcal.files import replacing
from stratcal.store.fingerprint import fingerprint

FORMAT = 1
WRITE_AFTER_SECONDS = 10.0
WRITE_AFTER_BYTES = 64_000_000

Piece = tuple[list[bytes], Arrays]


class Shards:
    """The stored rows of the work with this fingerprint, in the campaign folder."""

    def __init__(self, folder: Path, work: str) -> None:
        self._folder = folder / "shards"
        self._prefix = f"v{FORMAT}-{fingerprint(work)[:16]}"
        self._held: list[Piece] = []
        self._held_bytes = 0
        self._last_write = time.monotonic()
        _refuse_newer_formats(self._folder)

    def load(self, wanted: Container[bytes]) -> Iterator[Piece]:
        """Whole shards, one at a time, passing over those with none of the wanted keys."""
        for path in sorted(self._folder.glob(f"{self._prefix}-*.h5")):
            try:
                with h5py.File(path, "r", locking=False) as file:
                    keys = file["keys"][()].view("V16").ravel().tolist()
                if not any(key in wanted for key in keys):
                    continue
                results = _read_results(path)
            except (OSError, KeyError, RuntimeError) as error:
                _set_aside(path, error)
            else:
                yield keys, results

    def add(self, keys: list[bytes], results: Arrays) -> None:
        self._held.append((keys, results))
        self._held_bytes += sum(values.nbytes for values in results.values())

    def write_if_due(self) -> None:
        waited = time.monotonic() - self._last_write
        if waited >= WRITE_AFTER_SECONDS or self._held_bytes >= WRITE_AFTER_BYTES:
            self.write()

    def write(self) -> None:
        """Puts all rows added since the last write into a new shard."""
        if not self._held:
            return
        image = _hdf5_image(self._held)
        name = f"{self._prefix}-{token_hex(6)}-{zlib.crc32(image):08x}.h5"
        with replacing(self._folder / name) as partial:
            partial.write_bytes(image)
        self._held, self._held_bytes, self._last_write = [], 0, time.monotonic()


class NoShards:
    """For a job without a folder: holds nothing, and forgets what it is given."""

    def load(self, wanted: Container[bytes]) -> Iterator[Piece]:
        return iter(())

    def add(self, keys: list[bytes], results: Arrays) -> None: ...

    def write_if_due(self) -> None: ...

    def write(self) -> None: ...


def _hdf5_image(pieces: list[Piece]) -> memoryview:
    """Built in memory, so that HDF5 takes no locks and never meets a full disk."""
    keys = b"".join(key for keys, _ in pieces for key in keys)
    image = io.BytesIO()
    # From this version on HDF5 checksums its own headers, so `keys` is safe to read unverified.
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = FORMAT
        file["keys"] = np.frombuffer(keys, np.uint8).reshape(-1, 16)
        group = file.create_group("results", track_order=True)
        for name in pieces[0][1]:
            group[quote(name, safe=" ")] = np.concatenate([results[name] for _, results in pieces])
    return image.getbuffer()


def _read_results(path: Path) -> Arrays:
    image = path.read_bytes()
    if not path.stem.endswith(f"{zlib.crc32(image):08x}"):
        raise OSError("wrong checksum")
    with h5py.File(io.BytesIO(image), "r") as file:
        return {unquote(name): values[()] for name, values in file["results"].items()}


def _set_aside(path: Path, reason: Exception) -> None:
    logging.getLogger(__name__).warning(
        "%s is unreadable (%s); it is set aside, and its rows are computed again", path, reason
    )
    with suppress(OSError):
        path.rename(path.with_suffix(".damaged"))


def _refuse_newer_formats(folder: Path) -> None:
    for path in folder.glob("v*-*.h5"):
        version = path.name[1:].partition("-")[0]
        if version.isdecimal() and int(version) > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this stratcal reads up to {FORMAT}; "
                "upgrade stratcal, or choose another folder with --out"
            )
