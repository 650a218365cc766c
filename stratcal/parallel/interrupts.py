"""Keeps Ctrl-C working while compiled code runs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def interruptible(function: Callable[..., T], *arguments: Any) -> T:
    """Calls it on a daemon thread, since Python hears signals only between compiled calls."""
    outcome: Future[T] = Future()

    def call() -> None:
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return outcome.result()
