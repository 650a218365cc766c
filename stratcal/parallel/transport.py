"""Carries the large messages, the order and its replies, past mpi4py.futures.

That library polls its sends once a millisecond, and MPICH moves about 8 kB a poll, so a megabyte
takes over 0.1 s. Here both ends block while the bytes move, and futures carries only the cue.
"""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, Any

from stratcal.parallel.tasks import Order, Reply, Task

if TYPE_CHECKING:
    from mpi4py.util.pkl5 import Intracomm

REPLY_TAG = 1

_shared: dict[str, Order] = {}


def share(workers: Executor, order: Order) -> list[Future[None]]:
    """Gives the order to every worker, once for all its tasks. The futures tell of any fault."""
    world, pickled = _world(), pickle.dumps(order)
    receipts = [workers.submit(_receive_order) for _ in range(world.size - 1)]
    _broadcast(pickled)
    return receipts


def perform_shared(task: Task) -> Any:
    """The task of a worker. On the root, its future holds a Reply."""
    world = _world()
    sending = world.isend(task(_shared["order"]), 0, REPLY_TAG)
    threading.Thread(target=sending.wait).start()
    return _ReplyOnItsWay(world.rank)


class _ReplyOnItsWay:
    """Unpickles as the reply itself, by receiving it."""

    def __init__(self, sender: int) -> None:
        self._sender = sender

    def __reduce__(self) -> tuple[Callable[[int], Reply], tuple[int]]:
        return _receive_reply, (self._sender,)


def _receive_reply(sender: int) -> Reply:
    return _world().recv(source=sender, tag=REPLY_TAG)


def _receive_order() -> None:
    _shared.clear()  # if the new order cannot be loaded, the old must not answer for it
    _shared["order"] = pickle.loads(_broadcast(b""))


def _broadcast(pickled: bytes) -> bytes:
    world = _world()
    world.Barrier()  # holds each worker to one of the tasks that `share` submits
    return world.bcast(pickled)


def _world() -> "Intracomm":
    from mpi4py import MPI
    from mpi4py.util import pkl5

    return pkl5.Intracomm(MPI.COMM_WORLD)
