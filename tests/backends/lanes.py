"""Stands in for CuPy and for a card, and runs a block's own Python with its lanes in turn.

Each lane runs alone until it must wait. So where a barrier is missing, the result depends on their
order, and where lanes disagree on a barrier, the check below fails.
"""

import sys
from contextlib import contextmanager
from functools import partial
from threading import local
from types import SimpleNamespace
from unittest import mock

import numpy as np

from stratcal.backends import cuda, cuda_block, cuda_plan
from stratcal.parallel.lockstep import _Paused

WARP, LANES = 2, 4
here = local()


class Work:
    """Two records as one."""

    def __init__(self, *parts):
        self.__dict__["holders"] = {name: part for part in parts for name in part.dtype.names}

    def __getattr__(self, name):
        return self.holders[name][name]

    def __setattr__(self, name, value):
        self.holders[name][name] = value


class Card:
    """Numba's `cuda` module, as a lane sees it."""

    threadIdx = property(lambda _: SimpleNamespace(x=here.lane))
    blockIdx = property(lambda _: SimpleNamespace(x=here.block))
    shared = SimpleNamespace(array=lambda *_: here.memory)
    atomic = property(lambda card: card)

    def add(self, array, index, value):
        array[index] += value
        return array[index] - value

    def syncthreads(self):
        here.ask(("block", None))

    def syncwarp(self, _mask):
        here.ask(("warp", None))

    def shfl_xor_sync(self, _mask, value, distance):
        return here.ask(("warp", value))[here.lane % WARP ^ distance]


def run_block(function, block, memory, order):
    def lane(number, ask):
        here.lane, here.block, here.memory, here.ask = number, block, memory, ask
        ask(("block", None))
        with np.errstate(all="ignore"):
            function()

    def waits_for(lanes):
        for each in lanes:
            if each.outcome.done():
                each.outcome.result()
        [kind] = {each.question and each.question[0] for each in lanes}
        return kind

    lanes = [_Paused(partial(lane, number)) for number in range(LANES)]
    while waits_for(lanes):
        for start in range(0, LANES, WARP)[::order]:
            warp = lanes[start : start + WARP]
            while True:
                values = [each.question[1] for each in warp]
                for each in warp[::order]:
                    each.resume(values)
                if waits_for(warp) != "warp":
                    break


def launch(plan, order, grid, _block, arguments, shared_mem):
    def records_at(shared, members, near, far, results, number, far_start):
        def record(values, kind, at=0):
            return np.recarray((), kind, values, at)[()]

        common, member, _, result = plan.kernel.records
        work = record(near, plan.near, 8 * WARP), record(far, plan.far, 8 * far_start)
        own = record(members, member, number * member.itemsize)
        out = record(results, result, number * result.itemsize)
        return record(shared, common), own, Work(*work), out

    function = partial(cuda_block.block_function(plan, lambda same: same, records_at), *arguments)
    for block in range(grid[0])[::order]:
        run_block(function, block, np.full(shared_mem // 8, np.nan), order)


class OnCard(np.ndarray):
    def get(self, out):
        out[:] = self


@contextmanager
def simulated_card(order, shared_bytes=2500):
    """`order` is 1 or -1. Only a part of the work fits in its shared memory."""

    def loaded(kernel):
        plan = cuda_plan.Plan(kernel, cuda_plan.Card((9, 0), 2, shared_bytes))
        vars(plan).update(lanes=LANES, blocks=1)
        assert plan.near.itemsize and plan.far.itemsize
        return plan, partial(launch, plan, order)

    cupy = mock.Mock(asarray=np.array, zeros=lambda *shape: np.zeros(*shape).view(OnCard))
    cupy.empty = lambda size, kind: np.full(size, np.nan, kind)
    host = {"cupy": cupy, "cupyx": mock.Mock(empty_pinned=np.empty), "_kept": {}}
    with (
        mock.patch.dict(sys.modules, cupy=cupy),
        mock.patch.multiple(cuda, loaded=loaded, _room=lambda _: 10**9, **host),
        mock.patch.multiple(cuda_block, cuda=Card(), carray=lambda array, _: array, WARP=WARP),
        mock.patch.object(cuda_plan, "WARP", WARP),
    ):
        yield
