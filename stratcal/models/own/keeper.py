"""Runs programs for its parent, and kills all that they start, even if the parent is killed.

It is started by path and uses only the standard library. Requests come on standard input, whose
end is the sign that the parent has gone. Each gets two replies: the program's id, then its end.
"""

import ctypes
import marshal
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ENDING_SIGNALS = {signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1}
PR_SET_CHILD_SUBREAPER = 36
WAIT_SECONDS = 1.0


def serve() -> None:
    if sys.platform == "linux":  # orphans become our children, whatever their session
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    signals = _listen_for_signals()
    with suppress(EOFError, BrokenPipeError):
        while True:
            _run(signals, *marshal.loads(marshal.load(sys.stdin.buffer)))


def _listen_for_signals() -> int:
    """Gives a pipe with a byte for each signal. Programs inherit neither handlers nor a mask."""
    for number in signal.valid_signals() - {signal.SIGPIPE}:  # which Popen restores
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in ENDING_SIGNALS - {signal.SIGKILL} | {signal.SIGCHLD, signal.SIGUSR2}:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return reader


def _run(
    signals: int,
    arguments: list[str],
    folder: str,
    log: str,
    stdin: str,
    environment: dict[str, str],
    seconds: float,
) -> None:
    while select.select([signals], [], [], 0)[0]:  # those from before this run
        os.read(signals, 4096)
    try:
        with Path(log).open("ab", buffering=0) as output, Path(stdin).open("rb", 0) as input_:
            program = subprocess.Popen(
                arguments,
                cwd=folder,
                env=environment,
                stdin=input_,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
    except OSError as error:
        return _reply(("refused", error.errno, error.strerror, str(error.filename)))
    except ValueError as error:
        return _reply(("refused", 0, str(error), arguments[0]))
    try:
        _reply(("started", program.pid))
        ending = _wait(program.pid, seconds, signals)
    finally:
        _kill_all(program.pid)
        program.returncode = 0  # or Popen would wait for it too
    return _reply(ending)


def _wait(program: int, limit: float, signals: int) -> tuple[int | None, bool, float]:
    """The status (None past the limit), whether the job was told to end, and the time taken."""
    told, taken = False, 0.0
    while taken < limit:
        wait, start = min(limit - taken, WAIT_SECONDS), time.monotonic()
        ready = select.select([0, signals], [], [], wait)[0]
        taken += min(wait, time.monotonic() - start)  # any more is time spent suspended
        if 0 in ready:
            raise EOFError
        if ready:
            told |= not ENDING_SIGNALS.isdisjoint(os.read(signals, 4096))
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == program:
                return os.waitstatus_to_exitcode(ended[1]), told, taken
    return None, told, taken


def _kill_all(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # raised once no child is left
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in _children():
                    with suppress(PermissionError):
                        os.kill(child, signal.SIGKILL)
                os.wait()


def _children() -> list[int]:
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # it has just ended
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(process.name))
    return children


def _reply(message: tuple[float | str | None, ...]) -> None:
    os.write(1, marshal.dumps(message))


if __name__ == "__main__":
    serve()
