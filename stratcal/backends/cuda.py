"""Runs a kernel on a GPU, a block to a member. No other module imports CUDA."""

from functools import cache
from typing import Any

import cupy
import numpy as np
from numba import cuda, float64
from numpy.typing import NDArray

from stratcal.backends.kernel import NOTHING, Kernel

WARP = 32
MOST_LANES = 256  # leaves each thread all the registers that it can address
SUM_BYTES = 8  # of shared memory for each lane
MEMORY_SHARE = 0.4  # of what is free, as ranks may share a card


def select(index: int) -> None:
    cupy.cuda.Device(index).use()
    cuda.select_device(index)


def _team() -> tuple[int, int]:
    return cuda.threadIdx.x, cuda.blockDim.x


def _barrier() -> None:
    cuda.syncthreads()


def _total(value: float) -> float:
    """Summed pairwise in a fixed order, so that the bits do not depend on timing."""
    sums = cuda.shared.array(0, float64)  # sized at launch, as a fixed size fails to link
    lane, width = cuda.threadIdx.x, 1
    sums[lane] = value
    cuda.syncthreads()
    while width < cuda.blockDim.x:
        if lane % (2 * width) == 0 and lane + width < cuda.blockDim.x:
            sums[lane] += sums[lane + width]
        width *= 2
        cuda.syncthreads()
    whole = sums[0]
    cuda.syncthreads()
    return whole


def launcher(kernel: Kernel) -> Any:
    """The grid's function. CuPy has no records, so each member's are rows of bytes."""
    primitives = {"team": _team, "barrier": _barrier, "total": _total}
    entry = kernel.build(cuda.jit(device=True), primitives)
    shared, member, work, result = kernel.records

    def launch(common: Any, members: Any, works: Any, results: Any) -> None:
        block = cuda.blockIdx.x
        entry(
            common[0].view(shared)[0],
            members[block].view(member)[0],
            works[block].view(work)[0],
            results[block].view(result)[0],
        )

    return launch


@cache
def compiled(kernel: Kernel) -> Any:
    return cuda.jit(launcher(kernel), fastmath=True)


def run(kernel: Kernel, members: NDArray[Any], shared: NDArray[Any] = NOTHING) -> NDArray[Any]:
    if not len(members):
        return np.zeros(0, kernel.result)
    common = _on_card(shared)
    lanes = min(-(-kernel.lanes // WARP) * WARP, MOST_LANES)
    each = kernel.member.itemsize + kernel.work.itemsize + kernel.result.itemsize
    free = cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()
    most = max(int(MEMORY_SHARE * free) // each, 1)
    parts = [members[at : at + most] for at in range(0, len(members), most)]
    return np.concatenate([_launch(kernel, common, part, lanes) for part in parts])


def _on_card(records: NDArray[Any]) -> Any:
    return cupy.asarray(records.view(np.uint8).reshape(len(records), -1))


def _launch(kernel: Kernel, common: Any, members: NDArray[Any], lanes: int) -> NDArray[Any]:
    count = len(members)
    works = cupy.zeros((count, kernel.work.itemsize), np.uint8)
    results = cupy.zeros((count, kernel.result.itemsize), np.uint8)
    compiled(kernel)[count, lanes, 0, SUM_BYTES * lanes](common, _on_card(members), works, results)
    cuda.synchronize()
    return cupy.asnumpy(results).view(kernel.result).reshape(count)
