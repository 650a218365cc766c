"""Runs a kernel on one core, a member at a time, with its loops over cells vectorised."""

import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stratcal.backends.kernel import NOTHING, Kernel

CACHE_LINE = 64


@cache
def compiled(kernel: Kernel) -> Any:
    from stratcal.backends.cpu_compiler import compile_entry  # imports numba

    return compile_entry(kernel)


def run(kernel: Kernel, members: NDArray[Any], shared: NDArray[Any] = NOTHING) -> NDArray[Any]:
    entry = compiled(kernel)
    member, work, work_bytes = _space(kernel, threading.get_ident())
    results = np.zeros(len(members), kernel.result)
    for index in range(len(members)):
        member[0] = members[index]
        work_bytes.fill(0)
        entry(shared[0], member[0], work[0], results[index])
    return results


def final_state(kernel: Kernel, member: np.void, shared: NDArray[Any] = NOTHING) -> np.void:
    """The work record as one member leaves it, for detail that its result leaves out."""
    work = aligned(kernel.work)[0]
    compiled(kernel)(shared[0], member, work, np.zeros(1, kernel.result)[0])
    return work


@lru_cache(maxsize=4)
def _space(kernel: Kernel, thread: int) -> tuple[NDArray[Any], ...]:
    """Kept between calls, since fresh pages can cost more than a run."""
    work = aligned(kernel.work)
    return aligned(kernel.member), work, work.view(np.uint8)


def aligned(dtype: np.dtype[Any]) -> NDArray[Any]:
    """One record of zeros, at the start of a cache line."""
    space = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    start = -space.ctypes.data % CACHE_LINE
    return space[start : start + dtype.itemsize].view(dtype)
