"""Which of the user's files a function reads. Those that compiled libraries open are not seen."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from stratcal.models.own.modules import is_own_file

SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/", "/lib")
CODE = (".py", ".pyc", ".nbi", ".nbc")

_by_thread: dict[int, set[str]] = {}


@contextmanager
def noting_reads(paths: set[str]) -> Iterator[None]:
    _listen()
    _by_thread[thread := threading.get_ident()] = paths
    try:
        yield
    finally:
        del _by_thread[thread]


def data_among(paths: set[str], before: float) -> list[Path]:
    """A file that has changed since `before` is a run's own output."""
    return [
        path
        for path in map(Path, sorted(paths))
        if not (str(path).startswith(SYSTEM) or path.suffix in CODE)
        and not any(part.startswith(".") for part in path.parts[-3:])  # settings and caches
        and is_own_file(path)
        and path.is_file()
        and path.stat().st_mtime < before
    ]


@cache
def _listen() -> None:
    sys.addaudithook(_note)


def _note(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and (paths := _by_thread.get(threading.get_ident())) is not None:
        path, _, flags = details
        if not (isinstance(path, int) or flags & (os.O_WRONLY | os.O_CREAT)):
            paths.add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100  (it also drops "..")
