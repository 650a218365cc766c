"""Files that are written whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from stratcal.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path beside `path` to write to; it becomes `path` if the block ends well.

    Missing folders are made. A full disk or an unwritable folder raises InputError.
    """
    # The suffix stays, because some writers choose their format by it.
    partial = path.with_name(f".{path.stem}.{token_hex(4)}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "free some space" if full else "choose a folder that you can write to"
        raise InputError(
            f"cannot write {path}: {error.strerror or error}; {remedy} and give the command again"
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
