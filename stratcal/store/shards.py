"""Shards: files to which one rank appends the pieces that it finishes."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from secrets import token_hex

from stratcal.arrays import Arrays
from stratcal.errors import InputError, NewerFormat
from stratcal.files import explaining_failed_writes, replacing
from stratcal.store import pieces
from stratcal.store.fingerprint import Keys
from stratcal.store.pieces import Place

FORMAT = 1
FOLDER_NAME = "shards"
FULL_BYTES = 256_000_000
SYNC_SECONDS = 5.0  # only a node's crash needs it: a killed process loses nothing it has written
MERGE_ABOVE_FILES = 1000


class Appender:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shard = _new_shard(folder)
        self._synced = time.monotonic()

    def append(self, work: str, keys: Keys, results: Arrays) -> Place:
        if not self._folder.is_dir():
            raise InputError(
                f"{os.uname().nodename} cannot see {self._folder}; "
                "choose a folder on a disk that all nodes share with --out"
            )
        content = pieces.encode(keys, results)
        # Closed each time, since only then does NFS report a full disk, and show others the piece.
        with explaining_failed_writes(self._shard), self._shard.open("ab") as file:
            place = pieces.write(file, self._shard, work, len(keys), content)
            if time.monotonic() - self._synced > SYNC_SECONDS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()
        if place.offset + place.size > FULL_BYTES:
            self._shard = _new_shard(self._folder)
        return place


@lru_cache(maxsize=1)
def appender(folder: Path, job: str) -> Appender:
    """This process's own. No job appends to the shards of another."""
    return Appender(folder)


def listed(folder: Path) -> list[Path]:
    """Oldest first."""
    shards = sorted(folder.glob("v*-*.tar"))
    for shard in shards:
        version = shard.name[1:].partition("-")[0]
        if version.isdecimal() and int(version) > FORMAT:
            raise NewerFormat(shard, int(version), FORMAT)
    return shards


def contents(shard: Path) -> list[tuple[Place, bytes]]:
    """Its pieces and their keys; those of its salvage, if it holds anything else."""
    found = list(pieces.scan(shard))
    filled, size = sum(place.footprint for place, _ in found), shard.stat().st_size
    if found and filled == size:
        return found
    # The usual case, after a kill or a full disk, must not need room for a copy.
    if found and filled < size and found[-1][0].end == filled:
        _warn(shard)
        with replacing(shard.with_suffix(".damaged")) as partial, shard.open("rb") as file:
            file.seek(filled)
            partial.write_bytes(file.read())
        os.truncate(shard, filled)
        return found
    salvage = set_aside(shard)
    return list(pieces.scan(salvage)) if salvage else []


def set_aside(shard: Path) -> Path | None:
    """Renames a damaged shard, and gives the new one that holds its sound pieces, if any."""
    _warn(shard)
    if not shard.exists():
        return None
    salvage = None
    if sound := [place for place, _ in pieces.scan(shard) if pieces.read(place)]:
        salvage = _new_shard(shard.parent)
        with replacing(salvage) as partial, partial.open("wb") as file:
            for place in sound:
                pieces.write(file, salvage, place.work, place.rows, pieces.read(place) or b"")
    shard.rename(shard.with_suffix(".damaged"))
    return salvage


def merge_if_many(folder: Path) -> None:
    """Every job adds a file for each rank. A kill in here leaves at worst some pieces twice."""
    if len(shards := listed(folder)) <= MERGE_ABOVE_FILES:
        return
    for bundle in _bundles(shards):
        with replacing(_new_shard(folder)) as partial, partial.open("wb") as merged:
            for shard in bundle:
                with shard.open("rb") as file:
                    shutil.copyfileobj(file, merged)
        for shard in bundle:
            shard.unlink()


def _bundles(shards: list[Path]) -> Iterator[list[Path]]:
    # A piece that is cut short would swallow the start of the next file, so salvage comes first.
    small = [shard for shard in shards if shard.stat().st_size < FULL_BYTES // 2]
    bundle, size = [], 0
    for shard in (found[0][0].shard for found in map(contents, small) if found):
        bundle.append(shard)
        if (size := size + shard.stat().st_size) > FULL_BYTES:
            yield bundle
            bundle, size = [], 0
    if len(bundle) > 1:
        yield bundle


def _warn(shard: Path) -> None:
    logging.getLogger(__name__).warning(
        "%s is cut short or damaged; that part is set aside, and computed again", shard
    )


def _new_shard(folder: Path) -> Path:
    return folder / f"v{FORMAT}-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{token_hex(6)}.tar"
