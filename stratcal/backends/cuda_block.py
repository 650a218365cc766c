"""What a block of GPU threads does: it takes one member after another, until none is left."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import carray

from stratcal.backends.cuda_plan import WARP, Plan

LANES = LANE_BITS = 0  # set in each kernel's copy: a constant stride saves a division in every loop
EVERY_LANE = 0xFFFFFFFF


def team() -> tuple[int, int]:
    return cuda.threadIdx.x & LANE_BITS, LANES  # the mask tells the compiler its range


def rows() -> tuple[int, int]:
    return team()[0] // WARP, LANES // WARP


def columns() -> tuple[int, int]:
    return team()[0] % WARP, WARP


def barrier() -> None:
    cuda.syncthreads()


def row_barrier() -> None:
    cuda.syncwarp(EVERY_LANE)


def total(value: float) -> float:
    """Summed pairwise in a fixed order, so that the bits do not depend on timing."""
    sums = cuda.shared.array(0, np.float64)  # the start of the block's shared memory
    (row, warps), (column, _) = rows(), columns()
    part = warp_total(np.float64(value))
    barrier()  # or a slow warp might still be reading the last sums
    if column == 0:
        sums[row] = part
    barrier()
    return warp_total(sums[column] if column < warps else 0.0)


def warp_total(value: Any) -> Any:
    distance = WARP // 2
    while distance:
        value += cuda.shfl_xor_sync(EVERY_LANE, value, distance)
        distance //= 2
    return value


def block_function(plan: Plan, jit: Callable[[Any], Any], records_at: Any) -> Callable[..., None]:
    """`records_at` finds a member's four records, given the arrays that hold them."""
    scope = globals() | {"LANES": plan.lanes, "LANE_BITS": 2 ** (plan.lanes - 1).bit_length() - 1}
    own = team, rows, columns, barrier, row_barrier, total, warp_total
    primitives = {each.__name__: FunctionType(each.__code__, scope) for each in own}
    entry, summed = (
        plan.kernel.build(jit, primitives, start) for start in (None, primitives["total"])
    )
    lanes, near_start, near_end, far_words = plan.lanes, WARP, plan.shared_words, plan.far_words

    def block(shared: Any, members: Any, far: Any, results: Any, taken: Any, count: int) -> None:
        near = cuda.shared.array(0, np.float64)
        lane, far_start = cuda.threadIdx.x, cuda.blockIdx.x * far_words
        while True:
            # Members differ in cost, so a block draws the next when it is free.
            drawn = cuda.atomic.add(carray(taken, 1), 0, 1) if lane == 0 else 0
            number = int(summed(float(drawn)))
            if number >= count:
                return
            for word in range(near_start + lane, near_end, lanes):
                near[word] = 0
            for word in range(lane, far_words, lanes):
                far[far_start + word] = 0
            cuda.syncthreads()
            entry(*records_at(shared, members, near, far, results, number, far_start))

    return block
