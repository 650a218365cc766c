"""Files that are written whole or not at all."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from stratcal.errors import InputError

NEARLY_FULL_BYTES = 1_000_000
STALE_SECONDS = 60.0


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path beside `path` to write to; it becomes `path` if the block ends well.

    Missing folders are made. A full disk or an unwritable folder raises InputError.
    """
    # The suffix stays, because some writers choose their format by it.
    partial = path.with_name(f".{path.stem}.{token_hex(4)}.partial{path.suffix}")
    try:
        with explaining_failed_writes(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch()
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def remove_partial_files(folder: Path) -> None:
    """Those that a kill left. A fresh one may be the page that `stratcal report` is writing."""
    for path in (*folder.glob(".*.partial*"), *folder.glob("*/.*.partial*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > STALE_SECONDS:
                path.unlink()


@contextmanager
def explaining_failed_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        if _is_full(path.parent, error):
            fault = "the disk or your quota is full; free some space"
        elif isinstance(error, OSError):
            fault = f"{error.strerror or error}; choose a folder that you can write to"
        else:
            raise
        raise InputError(f"cannot write {path}: {fault} and give the command again") from error


def check_writable(path: Path) -> None:
    """Refuses now what `replacing` would refuse after the work is done."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder; give a file's name")
    probe = path.with_name(f".{path.name}.{token_hex(4)}.probe")
    with replacing(probe):
        pass
    probe.unlink()


def _is_full(folder: Path, error: Exception) -> bool:
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return True
    if getattr(error, "errno", None) == errno.EROFS:
        return False
    # netCDF reports a full disk as "HDF error" or "Permission denied".
    return os.access(folder, os.R_OK) and shutil.disk_usage(folder).free < NEARLY_FULL_BYTES
