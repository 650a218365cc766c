"""Runs a job inside a program that goes on afterwards, and leaves nothing of it behind."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, TypeVar

from stratcal.api.ranks import from_root, is_root
from stratcal.campaign.running import simulation
from stratcal.errors import JobFault, Stopped
from stratcal.models.own import code, processes
from stratcal.parallel.deadline import handlers_kept
from stratcal.parallel.job import Job, run_job

T = TypeVar("T")
IDLE_SECONDS = 0.5  # a dismissed thread that lives longer is in a task

# Thread limits, signal handlers and the user's modules belong to the process, so calls take turns.
_turn = threading.Lock()
_computing: list[threading.Thread] = []


def on_root(call: Callable[[], T]) -> T:
    """For what needs no workers."""
    with _taking_turns():
        return from_root(lambda: call() if is_root() else None)  # type: ignore[return-value]


def in_job(lead: Callable[[Job], T], use_gpu: bool, quiet: bool) -> T:
    found: list[T] = []

    def main(job: Job) -> int:
        _computing.append(job.computing_thread())
        found.append(lead(job))
        return 0

    def call() -> Any:
        try:
            run_job(main, use_gpu, goes_on=True)
        finally:
            _tidy()
        return found[0] if found else None

    with _taking_turns(), handlers_kept(), redirect_stdout(_Muted()) if quiet else nullcontext():
        return from_root(call)


@contextmanager
def _taking_turns() -> Iterator[None]:
    if threading.current_thread() in _computing:
        raise JobFault("the model's function uses a campaign itself; move that out of it")
    with _turn:
        _tidy()  # in case a second Ctrl-C cut that short
        yield


def _tidy() -> None:
    """Ends the threads and processes that a job started, also in the middle of a run."""
    for thread in _computing:
        thread.join(IDLE_SECONDS)
        if thread.is_alive():  # as Ctrl-C would in the main thread, so that no failure is stored
            interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
            interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Stopped))
    processes.end_all()
    for thread in _computing:
        thread.join()
    _computing.clear()
    simulation.end_children()
    code.forget_loaded()


class _Muted:
    """Standard output for a quiet call. Threads that were running beside it are still heard."""

    def __init__(self) -> None:
        self._stream = sys.stdout
        self._heard = set(threading.enumerate()) - {threading.current_thread()}

    def write(self, text: str) -> int:
        return self._stream.write(text) if threading.current_thread() in self._heard else len(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
