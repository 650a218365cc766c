"""Stops a job in good order when its scheduler warns it, or when its time is up."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from stratcal.errors import Stopped

WARNINGS = (signal.SIGUSR1, signal.SIGTERM)

_reasons: list[str] = []


def note_warnings() -> None:
    """From now on a warning is only noted, so that no rank dies of one while the job starts."""
    for each in WARNINGS:
        signal.signal(each, _note)
        signal.siginterrupt(each, False)


def leave_signals_to_the_root() -> None:
    """Launchers pass them to every rank, and a worker that died of one would end the job."""
    for each in (signal.SIGINT, *WARNINGS):
        signal.signal(each, _note)  # not SIG_IGN, which a model's child processes would inherit
        signal.siginterrupt(each, False)


def heed_warning() -> None:
    """For a warning that came early, or whose exception a destructor swallowed."""
    if _reasons:
        raise Stopped(_reasons[0])


@contextmanager
def stopping_on_warning(time_limit: float | None) -> Iterator[None]:
    """On the root: raises Stopped in the main thread."""

    def stop(number: int, frame: object) -> None:
        _note(number, frame)
        if len(_reasons) == 1:  # a second signal must not cut the stopping short
            heed_warning()

    before = {each: signal.signal(each, stop) for each in (*WARNINGS, signal.SIGALRM)}
    try:
        signal.setitimer(signal.ITIMER_REAL, time_limit or 0)
        heed_warning()
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for each, handler in before.items():
            signal.signal(each, handler)
        _reasons.clear()


def _note(number: int, _: object) -> None:
    is_timer = number == signal.SIGALRM
    name = signal.Signals(number).name
    _reasons.append("the time limit was reached" if is_timer else f"{name} was received")
