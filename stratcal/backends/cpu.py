"""Runs a kernel on one core, a member at a time, with its loops over cells vectorised."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.compiler import Compiler
from numpy.typing import NDArray

from stratcal.backends.kernel import Kernel

CACHE_LINE = 64


class SeparateRecords(Compiler):
    """Promises that arguments do not overlap, without which few loops are vectorised."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


@cache
def compiled(kernel: Kernel) -> Any:
    def jit(function: Any) -> Any:
        is_entry = function.__code__ is kernel.entry.__code__
        return numba.njit(
            function,
            cache=is_entry,
            nogil=True,
            pipeline_class=SeparateRecords,
            error_model="numpy",
            fastmath={"reassoc", "contract", "nsz", "nnan", "ninf"},
            forceinline=not is_entry,
            no_cpython_wrapper=not is_entry,
            no_cfunc_wrapper=True,
        )

    entry = kernel.build(jit, primitives={})
    entry.compile(tuple(map(numba.from_dtype, (kernel.member, kernel.work, kernel.result))))
    return entry


def run(kernel: Kernel, members: NDArray[Any]) -> NDArray[Any]:
    entry = compiled(kernel)
    member, work = _aligned(kernel.member), _aligned(kernel.work)
    results = np.zeros(len(members), kernel.result)
    for index, result in enumerate(results):
        member[0] = members[index]
        work.view(np.uint8).fill(0)
        entry(member[0], work[0], result)
    return results


def final_state(kernel: Kernel, member: np.void) -> np.void:
    """The work record as one member leaves it, for detail that its result leaves out."""
    work = _aligned(kernel.work)[0]
    compiled(kernel)(member, work, np.zeros(1, kernel.result)[0])
    return work


def _aligned(dtype: np.dtype[Any]) -> NDArray[Any]:
    space = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    start = -space.ctypes.data % CACHE_LINE
    return space[start : start + dtype.itemsize].view(dtype)
