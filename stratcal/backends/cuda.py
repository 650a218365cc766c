"""Runs a kernel on a GPU, a block to a member. No other module imports CUDA."""

from functools import cache
from typing import Any

import cupy
import numpy as np
from numba import cuda
from numpy.typing import NDArray

from stratcal.backends.kernel import Kernel

WARP = 32
MOST_LANES = 256  # leaves each thread all the registers that it can address
MEMORY_SHARE = 0.4  # of what is free, as ranks may share a card


def select(index: int) -> None:
    cupy.cuda.Device(index).use()
    cuda.select_device(index)


def _team() -> tuple[int, int]:
    return cuda.threadIdx.x, cuda.blockDim.x


def _barrier() -> None:
    cuda.syncthreads()


def launcher(kernel: Kernel) -> Any:
    """The grid's function. CuPy has no records, so each member's are rows of bytes."""
    entry = kernel.build(cuda.jit(device=True), {"team": _team, "barrier": _barrier})
    member, work, result = kernel.member, kernel.work, kernel.result

    def launch(members: Any, works: Any, results: Any) -> None:
        block = cuda.blockIdx.x
        entry(
            members[block].view(member)[0],
            works[block].view(work)[0],
            results[block].view(result)[0],
        )

    return launch


@cache
def compiled(kernel: Kernel) -> Any:
    return cuda.jit(launcher(kernel), fastmath=True)


def run(kernel: Kernel, members: NDArray[Any]) -> NDArray[Any]:
    lanes = min(-(-kernel.lanes // WARP) * WARP, MOST_LANES)
    each = kernel.member.itemsize + kernel.work.itemsize + kernel.result.itemsize
    free = cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()
    most = max(int(MEMORY_SHARE * free) // each, 1)
    parts = [_launch(kernel, members[at : at + most], lanes) for at in range(0, len(members), most)]
    return np.concatenate(parts)


def _launch(kernel: Kernel, members: NDArray[Any], lanes: int) -> NDArray[Any]:
    count = len(members)
    inputs = cupy.asarray(members.view(np.uint8).reshape(count, -1))
    works = cupy.zeros((count, kernel.work.itemsize), np.uint8)
    results = cupy.zeros((count, kernel.result.itemsize), np.uint8)
    compiled(kernel)[count, lanes](inputs, works, results)
    cuda.synchronize()
    return cupy.asnumpy(results).view(kernel.result).reshape(count)
