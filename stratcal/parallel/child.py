"""Calls a function in a process of its own, since only a process can be stopped at a time limit."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from stratcal.parallel.deadline import note_warnings


class Ended(Exception):
    """The child crashed, or ran out of time."""


class Child:
    """It starts at the first call, and again after it has ended. It dies with its parent."""

    def __init__(self, prepare: Callable[[], Callable[[Any], Any]]) -> None:
        """`prepare` runs in the child, off the clock, and gives the function."""
        self._prepare = prepare
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, argument: Any, seconds: float) -> Any:
        if not self._process:
            self._start()
        try:
            self._pipe.send(argument)
            if self._pipe.poll(seconds):
                return self._pipe.recv()
        except (EOFError, OSError):
            status = self._end()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise Ended(f"crashed ({cause})") from None
        self._end()
        raise Ended(f"took over {seconds:g} s")

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            # Not a fork, which MPI and CUDA forbid; nor multiprocessing, which imports __main__.
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,
                start_new_session=True,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._pipe.send(self._prepare)
        self._pipe.recv()

    def _end(self) -> int:
        assert self._process
        process, self._process = self._process, None
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        self._pipe.close()
        with process:
            return process.wait()


def _serve(pipe: Connection) -> None:
    def end_with_the_parent() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    note_warnings()  # or a scheduler's warning would pass for a crash
    function = pipe.recv()()
    pipe.send(None)
    with suppress(EOFError):
        while True:
            pipe.send(function(pipe.recv()))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
