"""Calls a function in a process of its own, since only a process can be stopped at a time limit."""

import math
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

WAIT_SECONDS = 1.0
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Ended(Exception):
    """The child crashed, or ran out of time."""


class _Crashed(Ended):
    pass


class Child:
    """It starts at the first call, and again after it has ended. It dies with its parent."""

    def __init__(self, prepare: Callable[[], Callable[[Any], Any]]) -> None:
        """`prepare` runs in the child, off the clock, and gives the function."""
        self._prepare = prepare
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(self, argument: Any, seconds: float) -> Any:
        try:
            return self._call(argument, seconds)
        except _Crashed:  # perhaps killed from outside, along with the job
            return self._call(argument, seconds)

    def close(self) -> None:
        if self._process:
            self._end()

    def _call(self, argument: Any, seconds: float) -> Any:
        if not self._process:
            self._start()
        try:
            self._pipe.send(argument)
            # In short waits, so that the time for which a job is suspended does not count.
            waits = math.ceil(seconds / WAIT_SECONDS)
            if any(self._pipe.poll(seconds / waits) for _ in range(waits)):
                return self._pipe.recv()
        except (EOFError, OSError):
            raise _Crashed(f"crashed ({self._end()})") from None
        self._end()
        raise Ended(f"took over failures.time_limit_s = {seconds:g}")

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            # Not a fork, which MPI and CUDA forbid; nor multiprocessing, which imports __main__.
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,
                start_new_session=True,
                env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        try:
            self._pipe.send(self._prepare)
            self._pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError(
                f"the model's process could not start ({self._end()})"
            ) from None

    def _end(self) -> str:
        assert self._process
        process, self._process = self._process, None
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        self._pipe.close()
        with process:
            status = process.wait()
        return f"{signal.strsignal(-status)}" if status < 0 else f"exit status {status}"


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
