"""Keeps what a command writes off the files that it read."""

from collections.abc import Iterable
from pathlib import Path

from stratcal.errors import InputError
from stratcal.files import check_writable


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses before anything is written."""
    paths, read = list(outputs), {_identity(path) for path in inputs if path.exists()}
    for path in paths:
        if path.exists() and _identity(path) in read:
            raise InputError(f"{path} is one of the inputs; give the output another name or folder")
    for path in paths:
        check_writable(path)


def _identity(path: Path) -> tuple[int, int]:
    """Unlike a name, it sees through links and a disk that ignores case."""
    status = path.stat()
    return status.st_dev, status.st_ino
