"""One job at a time on a campaign's folder."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from stratcal.errors import InputError
from stratcal.files import check_writable
from stratcal.store import progress

FILE_NAME = "lock"
PATIENCE_SECONDS = 2.0  # ranks outlive their killed launcher for a moment


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The kernel holds the lock, and so frees it however the job ends."""
    check_writable(folder / FILE_NAME)
    with (folder / FILE_NAME).open("a") as file:
        if not _acquire(file, folder):
            raise InputError(
                f"another job is working in {folder}; wait for it (`stratcal status` shows how far "
                "it is), or choose another folder with --out"
            )
        yield


def _acquire(file: IO[str], folder: Path) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        except OSError:  # a file system that is mounted without locks
            return not _has_heartbeat(folder)
        else:
            return True


def _has_heartbeat(folder: Path) -> bool:
    if not (folder / progress.FILE_NAME).exists():
        return False
    latest = progress.read_progress(folder)
    return latest.state == "running" and not latest.killed
