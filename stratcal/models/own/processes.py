"""Runs a program so that nothing it starts outlives the run or the job."""

import atexit
import errno
import marshal
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stratcal.models.own import keeper


class Ending(NamedTuple):
    fault: str | None
    timed_out: bool = False
    from_outside: bool = False
    """It was killed, or it failed once the job was told to end: no verdict on its inputs."""
    seconds: float = 0.0
    """Without the time for which the job was suspended."""


class _Keeper:
    """This process's keeper. It starts at the first request, and again after it has ended."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: bytes) -> Any:
        for _ in range(2):
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            assert self._process.stdin
            with suppress(BrokenPipeError, EOFError):
                marshal.dump(request, self._process.stdin)
                self._process.stdin.flush()
                return self.reply()
            self.end()
        raise ChildProcessError("the process that runs the model's program could not start")

    def reply(self) -> Any:
        assert self._process and self._process.stdout
        return marshal.load(self._process.stdout)

    def end(self) -> None:
        """Returns once it has killed what it was running. A waiting `reply` raises EOFError."""
        process, self._process = self._process, None
        if process and process.stdin:
            with suppress(BrokenPipeError), process:
                process.stdin.close()
                process.wait()

    def disown(self) -> None:
        """In a fork, whose copy of the pipe would hide the parent's death."""
        process, self._process, self.lock = self._process, None, threading.Lock()
        if process and process.stdin:
            process.stdin.close()


_KEEPER = _Keeper()
atexit.register(_KEEPER.end)
os.register_at_fork(after_in_child=_KEEPER.disown)


def run(
    arguments: Sequence[str],
    folder: Path,
    log: Path,
    environment: Mapping[str, str],
    seconds: float,
    stdin: Path | None = None,
) -> Ending:
    """Runs it in the folder, with no shell, and appends all its output to the log."""
    places = (
        str(folder.absolute()),
        str(log.absolute()),
        str(stdin.absolute() if stdin else os.devnull),
    )
    request = marshal.dumps((list(arguments), *places, dict(environment), float(seconds)))
    with _KEEPER.lock:
        try:
            outcome, *details = _KEEPER.ask(request)
            if outcome == "refused":
                return Ending(
                    f"could not start ({_cause(arguments[0], folder, environment, *details)})"
                )
            return _await_ending(details[0], seconds)
        except BaseException:
            _KEEPER.end()
            raise


def _await_ending(program: int, seconds: float) -> Ending:
    try:
        status, told_to_end, taken = _KEEPER.reply()
    except EOFError:  # the keeper was killed
        with suppress(ProcessLookupError):
            os.killpg(program, signal.SIGKILL)
        _KEEPER.end()
        status, told_to_end, taken = -signal.SIGKILL, True, 0.0
    return _in_words(status, told_to_end, seconds)._replace(seconds=taken)


def _in_words(status: int | None, told_to_end: bool, seconds: float) -> Ending:
    if status is None:
        return Ending(f"took over {seconds:g} s", timed_out=True)
    if status == 0:
        return Ending(None)
    if status > 0:
        return Ending(f"exited with status {status}", from_outside=told_to_end)
    name = {s.value: s.name for s in signal.Signals}.get(-status, f"signal {-status}")
    return Ending(
        f"was killed by {name} ({signal.strsignal(-status)})",
        from_outside=told_to_end or -status in keeper.ENDING_SIGNALS,
    )


def _cause(
    program: str, folder: Path, environment: Mapping[str, str], number: int, words: str, file: str
) -> str:
    if file != program:
        return f"{words}: {file}"
    path = os.pathsep.join(str(folder / entry) for entry in os.get_exec_path(environment))
    found = shutil.which(folder / program if os.sep in program else program, os.R_OK, path)
    if not found:
        return words
    if number == errno.EACCES and not os.access(found, os.X_OK):
        return f"{words}; make it executable with chmod +x"
    with Path(found).open("rb") as stream:
        line = stream.readline(256)
    if not line.startswith(b"#!"):
        if number == errno.ENOEXEC and b"\0" not in line:
            return "the script has no #! line; begin it with one, such as #!/bin/sh"
        foreign = number in (errno.ENOEXEC, errno.ENOENT)
        return f"{words}; it may be built for another system" if foreign else words
    if line.endswith(b"\r\n"):
        return "the script has Windows (CRLF) line endings; convert it with dos2unix"
    return (
        f"{words}; check its first line, {line.decode(errors='replace').strip()}"
        if number
        else words
    )


def end_all() -> None:
    """Kills whatever is running."""
    _KEEPER.end()
