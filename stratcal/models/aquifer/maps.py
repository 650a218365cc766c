"""A member's heads and plume, cell by cell: detail that its record leaves out."""

from functools import cache
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends import cpu
from stratcal.backends.kernel import NOTHING, Kernel, record
from stratcal.models.aquifer.kernel.plume import NEVER, trace_back
from stratcal.models.aquifer.model import Aquifer

PLUME_ALONG = 64  # the most cells each way that are traced when many members are


class Maps(NamedTuple):
    """Both are NaN if the run failed."""

    head: Floats
    arrival: Floats  # in pore volumes; NaN also where that is after the model's last time


@cache
def plume_kernel(nx: int, ny: int) -> Kernel:
    member = record(stream=(np.float64, ny + 1, nx + 1), horizon=(np.float64,), stride=(np.int64,))
    return Kernel(trace_back, member, NOTHING.dtype, record(arrival=(np.float64, ny, nx)), nx)


def member_maps(model: Aquifer, values: Floats, stride: int = 1) -> Maps:
    """With a stride, each traced cell stands for a square of that many each way."""
    setting, nx, ny = model.setting, model.flow_grid.nx, model.flow_grid.ny
    state = cpu.final_state(setting.kernel, model.members(values[None])[0], setting.shared)
    if not state["rate"] > 0:
        return Maps(*np.full((2, ny, nx), np.nan))
    start, row, *_ = setting.sizes.levels[0]
    head = state["head"][start : start + ny * row].reshape(ny, row)[:, :nx].copy()
    kernel, stream = plume_kernel(nx, ny), state["stream"] * (nx * ny / state["rate"])
    member = np.array([(stream, model.times[-1], stride)], kernel.member)
    traced = cpu.run(kernel, member)["arrival"][0, ::stride, ::stride]
    arrival = traced.repeat(stride, axis=0).repeat(stride, axis=1)[:ny, :nx]
    return Maps(head, np.where(arrival < NEVER, arrival, np.nan))


def chance_reached(model: Aquifer, draws: Floats, times: Floats) -> Floats:
    """By time, y and x, over those of the draws that can be solved."""
    grid = model.flow_grid
    stride = -(-max(grid.nx, grid.ny) // PLUME_ALONG)
    reached, solved = np.zeros((times.size, grid.ny, grid.nx)), 0
    for values in draws:
        maps = member_maps(model, values, stride)
        reached += maps.arrival <= times[:, None, None]
        solved += not np.isnan(maps.head[0, 0])
    return reached / (solved or np.nan)
