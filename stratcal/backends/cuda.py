"""Runs a kernel on this rank's GPU. CuPy holds the memory and launches; numba only compiles."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cupy
import cupyx
import numpy as np
from numpy.typing import NDArray

from stratcal.backends import gpu
from stratcal.backends.cuda_plan import WORD, Card, Plan
from stratcal.backends.kernel import NOTHING, Kernel
from stratcal.files import replacing

ENTRY = "run_members"
MEMORY_SHARE = 0.2  # of what is free, for the work and again for a batch, as ranks may share a card

_kept: dict[Kernel, tuple[NDArray[Any], Any]] = {}  # the latest shared record, and its copy


def cubin(plan: Plan) -> Path:
    """Kept beside CuPy's own kernels, where other ranks and later jobs find it."""
    folder = Path(os.environ.get("CUPY_CACHE_DIR") or Path.home() / ".cupy" / "kernel_cache")
    parts = plan.kernel.checksum, plan.lanes, *plan.card.capability, plan.card.shared_bytes
    path = folder / f"stratcal-{'-'.join(map(str, parts))}-{version('numba-cuda')}.cubin"
    if not path.exists():
        from stratcal.backends.cuda_compiler import to_cubin  # imports numba

        with replacing(path) as partial:
            partial.write_bytes(to_cubin(plan, ENTRY))
    return path


@cache
def loaded(kernel: Kernel) -> tuple[Plan, Any]:
    device = cupy.cuda.Device()
    card = Card(
        divmod(int(device.compute_capability), 10),
        gpu.multiprocessors(),
        device.attributes["MaxSharedMemoryPerMultiprocessor"],
    )
    plan = Plan(kernel, card)
    function = cupy.RawModule(path=str(cubin(plan))).get_function(ENTRY)
    function.max_dynamic_shared_size_bytes = plan.shared_words * WORD
    return plan, function


def run(kernel: Kernel, members: NDArray[Any], shared: NDArray[Any] = NOTHING) -> NDArray[Any]:
    """Space on the card comes from CuPy's pool, which keeps it for the next call."""
    gpu.bind(gpu.bound)  # CUDA binds a thread at a time
    plan, function = loaded(kernel)
    if not len(members):
        return np.zeros(0, kernel.result)
    if kernel not in _kept or _kept[kernel][0] is not shared:
        _kept[kernel] = shared, _on_card(shared)
    room = _room(kernel)
    blocks = min(plan.blocks * plan.card.multiprocessors, room // (plan.far_words * WORD) or 1)
    most = room // (kernel.member.itemsize + kernel.result.itemsize) or 1
    found = cupyx.empty_pinned((len(members), kernel.result.itemsize), np.uint8)
    for start in range(0, len(members), most):
        part, rows = members[start : start + most], found[start : start + most]
        grid = min(blocks, len(part))
        far, results = cupy.empty(grid * plan.far_words, float), cupy.zeros(rows.shape, np.uint8)
        records = _kept[kernel][1], _on_card(part), far, results
        arguments = *records, cupy.zeros(1, np.int64), np.int64(len(part))
        function((grid,), (plan.lanes,), arguments, shared_mem=plan.shared_words * WORD)
        results.get(out=rows)
    return np.asarray(found.view(kernel.result)[:, 0])


@cache
def _room(_first_used_by: Kernel) -> int:
    """Asked once, since that can take longer than a small batch."""
    free = cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()
    return int(MEMORY_SHARE * free)


def _on_card(records: NDArray[Any]) -> Any:
    """CuPy has no records, so it gets their bytes."""
    return cupy.asarray(np.ascontiguousarray(records).view(np.uint8))
