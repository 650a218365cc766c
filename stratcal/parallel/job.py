"""Starts and ends a job: one process, or the ranks that a launcher started."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import scipy.linalg  # noqa: F401  (loads scipy's own BLAS, so that the limit reaches it)
from threadpoolctl import threadpool_limits

from stratcal.backends import gpu
from stratcal.errors import Awaiting, InputError, Stopped
from stratcal.files import remove_partial_files
from stratcal.parallel.crew import Crew
from stratcal.parallel.deadline import leave_signals_to_the_root, stopping_on_warning
from stratcal.parallel.driver import Driver
from stratcal.parallel.heartbeat import recording
from stratcal.parallel.launcher import find_launch, join_world
from stratcal.store.lock import locked
from stratcal.store.progress import Progress
from stratcal.store.versions import refuse_newer_formats

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

GRACE_SECONDS = 2.0
FORWARDING_SECONDS = 0.3  # an abort drops the output that the launcher has yet to pass on
GIL_SWITCH_SECONDS = 0.0005
ABORT_STATUS = {InputError: 2, Awaiting: 4, Stopped: 75, KeyboardInterrupt: 130, BaseException: 1}


class Job:
    """What the root is given. `gpu` says that every rank has a GPU bound."""

    def __init__(self, crew: Crew, gpu: bool) -> None:
        self._crew = crew
        self.ranks = crew.ranks
        self.gpu = gpu

    def computing_thread(self) -> threading.Thread:
        """The root's. It ends after the job, once it has finished its task in hand."""
        found: Future[threading.Thread] = Future()
        self._crew.root_jobs.put(lambda: found.set_result(threading.current_thread()))
        return found.result()

    @contextmanager
    def driver(self, folder: Path | None, time_limit: float | None = None) -> Iterator[Driver]:
        """A driver that keeps its rows and its progress in the folder, if there is one.

        It then also raises Stopped on a scheduler's warning, or after `time_limit` seconds.
        """
        progress = Progress(self.ranks)
        if folder is None:
            yield Driver(self._crew, None, progress)
            return
        refuse_newer_formats(folder)
        with locked(folder), recording(folder, progress), stopping_on_warning(time_limit):
            remove_partial_files(folder)
            yield Driver(self._crew, folder, progress)


Main = Callable[[Job], int]


def run_job(main: Main, use_gpu: bool = False, *, goes_on: bool = False) -> int:
    """Call this on every rank. The root runs `main`; the others serve it, and then return 0.

    An exception on any rank is raised on the root alone. The caller should report it and exit:
    ranks that are still in a task shortly afterwards are aborted, and the root with them.
    If the program `goes_on`, it is raised only once they are all free, or else printed here.
    """
    with threadpool_limits(1, user_api="blas"):
        launch = find_launch()
        if launch is None:
            bind_gpu = partial(_bind_gpu, use_gpu, 0)
            return _lead(main, Crew(None, 1, bind_gpu), bind_gpu())
        try:
            world = join_world(launch)
        except InputError:
            if launch.rank == 0:
                raise
            return 0
        return _run_on_ranks(main, use_gpu, world, goes_on)


def _run_on_ranks(main: Main, use_gpu: bool, world: "Intracomm", goes_on: bool) -> int:
    from mpi4py import MPI
    from mpi4py.futures import MPICommExecutor

    if world.rank != 0:
        leave_signals_to_the_root()
    node = world.Split_type(MPI.COMM_TYPE_SHARED)
    bind_gpu = partial(_bind_gpu, use_gpu, node.rank)
    node.Free()
    all_bound = world.gather(bind_gpu()) or []

    # Not `with`, whose exit would wait for the longest task even after a fault.
    workers = cast(Executor | None, MPICommExecutor(world).__enter__())
    if workers is None:
        return 0
    # Python's usual 5 ms would keep workers waiting whenever the root's task holds the GIL.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(GIL_SWITCH_SECONDS)
    try:
        with _dismissing(workers, world, goes_on):
            return _lead(main, Crew(workers, world.size, bind_gpu), all(all_bound))
    finally:
        sys.setswitchinterval(usual)


def _lead(main: Main, crew: Crew, has_gpu: bool) -> int:
    try:
        return main(Job(crew, has_gpu))
    finally:
        crew.dismiss()


def _bind_gpu(use_gpu: bool, rank_on_node: int) -> bool:
    gpu.turn = rank_on_node if use_gpu else None
    if not (use_gpu and (count := gpu.count())):
        return False
    try:
        gpu.bind(rank_on_node % count)
    except Exception as error:  # such as a card that another process holds alone
        print(f"GPU {rank_on_node % count} cannot be used: {error}", file=sys.stderr, flush=True)
        return False
    return True


@contextmanager
def _dismissing(workers: Executor, world: "Intracomm", goes_on: bool) -> Iterator[None]:
    """Lets the workers go; after a fault, aborts the job unless they all go soon."""
    try:
        yield
    except BaseException as error:
        status = next(code for kind, code in ABORT_STATUS.items() if isinstance(error, kind))
        shutdown = threading.Thread(target=workers.shutdown, daemon=True)
        shutdown.start()

        def abort_if_stuck(fault: BaseException) -> None:
            shutdown.join(GRACE_SECONDS)
            if shutdown.is_alive():
                if goes_on:
                    traceback.print_exception(fault)
                    time.sleep(FORWARDING_SECONDS)
                sys.stdout.flush()
                world.Abort(status)

        watch = threading.Thread(target=abort_if_stuck, args=[error])
        watch.start()
        if goes_on:
            watch.join()
        raise
    workers.shutdown()
