"""Stops a job in good order when its scheduler warns it, or when its time is up."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from stratcal.errors import Stopped

WARNINGS = (signal.SIGUSR1, signal.SIGTERM)


@contextmanager
def stopping_on_warning(time_limit: float | None) -> Iterator[None]:
    """On the root: raises Stopped in the main thread, which then stores what has finished."""
    watched = (*WARNINGS, signal.SIGALRM)

    def stop(number: int, _: object) -> None:
        for each in watched:  # a second signal must not cut the storing short
            signal.signal(each, signal.SIG_IGN)
        if number == signal.SIGALRM:
            raise Stopped("the time limit was reached")
        raise Stopped(f"{signal.Signals(number).name} was received")

    before = {each: signal.signal(each, stop) for each in watched}
    signal.setitimer(signal.ITIMER_REAL, time_limit or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for each, handler in before.items():
            if signal.getsignal(each) is stop:
                signal.signal(each, handler)


def leave_signals_to_the_root() -> None:
    """Launchers pass them to every rank, and a worker that died of one would end the job."""
    for each in (signal.SIGINT, *WARNINGS):
        signal.signal(each, signal.SIG_IGN)
