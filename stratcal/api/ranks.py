"""Lets a script run on every rank of a job: the root does a call, and all get its outcome."""

import sys
import time
from collections.abc import Callable
from functools import cache
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

from stratcal.errors import Awaiting, InputError, Stopped
from stratcal.parallel.job import FORWARDING_SECONDS, GRACE_SECONDS
from stratcal.parallel.launcher import Launch, find_launch, join_world

if TYPE_CHECKING:
    from mpi4py.util.pkl5 import Intracomm

T = TypeVar("T")
SHARED_KINDS = (Awaiting, Stopped, InputError, KeyboardInterrupt)


def is_root() -> bool:
    launch = find_launch()
    return launch is None or launch.rank == 0


def from_root(call: Callable[[], T]) -> T:
    """Every rank calls it, and then returns or raises what the root did."""
    if not (launch := find_launch()):
        return call()
    world = _world(launch)
    if world.rank:
        call()
        value, fault = world.bcast(None)
        if fault:
            raise _shared(fault)
        return value
    try:
        value = call()
    except BaseException as error:
        kind = next((one for one in SHARED_KINDS if isinstance(error, one)), RuntimeError)
        world.bcast((None, kind(str(error))))
        _shared(error)
        raise
    world.bcast((value, None))
    return value


def _shared(error: BaseException) -> BaseException:
    vars(error)["is_on_all_ranks"] = True
    return error


@cache
def _world(launch: Launch) -> "Intracomm":
    """From here on, an exception that the script does not catch ends the job with one message."""
    try:
        world = join_world(launch)
    except InputError:
        if launch.rank:
            raise SystemExit(0) from None  # or the launcher might end the root before it has spoken
        raise
    from mpi4py.util import pkl5

    show: Callable[..., Any] = sys.excepthook

    def end(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if vars(error).get("is_on_all_ranks"):
            if not launch.rank:
                show(kind, error, trace)
            return
        if launch.rank:
            time.sleep(GRACE_SECONDS)  # if the root has met it too, the job ends meanwhile
        show(kind, error, trace)
        sys.stdout.flush()
        time.sleep(FORWARDING_SECONDS)
        world.Abort(1)  # the others would wait for this rank for ever

    sys.excepthook = end
    return pkl5.Intracomm(world)
