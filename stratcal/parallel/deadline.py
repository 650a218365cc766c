"""Stops a job in good order when its scheduler warns it, or when its time is up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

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
    for each in _settable(signal.SIGINT, *WARNINGS):
        signal.signal(each, _note)  # not SIG_IGN, which a model's child processes would inherit
        signal.siginterrupt(each, False)


def heed_warning() -> None:
    """For a warning that came early, or whose exception a destructor swallowed."""
    if _reasons:
        raise Stopped(_reasons[0])


@contextmanager
def stopping_on_warning(time_limit: float | None) -> Iterator[None]:
    """On the root: raises Stopped. Off the main thread only the time counts, at `heed_warning`."""

    def stop(number: int, frame: object) -> None:
        _note(number, frame)
        if len(_reasons) == 1:  # a second signal must not cut the stopping short
            heed_warning()

    with handlers_kept(), ExitStack() as timers:
        for each in _settable(*WARNINGS):
            signal.signal(each, stop)
        if time_limit and _settable(signal.SIGALRM):
            signal.signal(signal.SIGALRM, stop)
            timers.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, time_limit)
        elif time_limit:
            timer = threading.Timer(time_limit, _note, (signal.SIGALRM, None))
            timer.start()
            timers.callback(timer.join)
            timers.callback(timer.cancel)
        heed_warning()
        yield


@contextmanager
def handlers_kept() -> Iterator[None]:
    """Puts back the handlers that the block changed, and forgets its warnings."""
    handled = _settable(signal.SIGINT, signal.SIGALRM, *WARNINGS)
    before = {each: signal.getsignal(each) for each in handled}
    try:
        yield
    finally:
        for each, handler in before.items():
            if signal.getsignal(each) is not handler:
                signal.signal(each, handler or signal.SIG_DFL)  # None if it was set outside Python
        _reasons.clear()


def _settable(*signals: signal.Signals) -> tuple[signal.Signals, ...]:
    return signals if threading.current_thread() is threading.main_thread() else ()


def _note(number: int, _: object) -> None:
    is_timer = number == signal.SIGALRM
    name = signal.Signals(number).name
    _reasons.append("the time limit was reached" if is_timer else f"{name} was received")
