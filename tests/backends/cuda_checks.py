"""Run as a program, since numba picks the simulator or the real compiler when it is imported."""

import sys
from pathlib import Path
from unittest import mock

import numpy as np

from stratcal.backends import cpu
from stratcal.models.basin.layout import basin_kernel
from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings


def tiny_basin():
    """Every process, on a grid and over a time that the simulator can afford."""
    production = {
        "growth": 40,
        "depths": [0, 10, 200],
        "efficiency": [0, 1, 0],
        "clastic_tolerance": 50,
    }
    river = {"cells": [[1, 0], [1, 1]], "supply": [0.4, 0], "water": 3, "mix": {"sand": 1}}
    coefficients = {
        "ks_land": 0.01,
        "ks_sea": 0.002,
        "kw_sea": 0.002,
        "kw_land": {"uniform": [0.01, 0.02]},
    }
    table = {
        "kind": "basin",
        "grid": {"nx": 4, "ny": 3, "cell_km": 2, "open_edges": ["east"]},
        "ages": [0.6, 0.4, 0],
        "layer_my": 0.1,
        "elevation": {"ramp": {"start": 30, "end": -80, "azimuth": 70}},
        "subsidence": 20,
        "basement": {"sand": 1},
        "lithologies": {"sand": {}, "lime": {"production": production}},
        "sources": {"river": river},
        "transport": coefficients | {"max_erosion": 90, "k_failure": 0.01, "critical_slope": 12},
    }
    return Basin(BasinSettings.model_validate(table))


def compile_for_sm_90(config):
    from cuda.core import Program, ProgramOptions
    from numba import cuda, types

    from stratcal.backends.cuda import launcher
    from stratcal.campaign.study import load_study

    kernel = basin_kernel(load_study(config).problem.model.sizes)
    rows = types.uint8[:, ::1]
    card = mock.Mock(compute_capability=(9, 0))
    with mock.patch("numba.cuda.dispatcher.get_current_device", return_value=card):
        ptx, _ = cuda.compile_ptx(launcher(kernel), (rows,) * 4, fastmath=True, cc=(9, 0))
    assert ".target sm_90" in ptx
    assert "bar.sync" in ptx or "barrier.sync" in ptx
    cubin = Program(ptx, "ptx", ProgramOptions(arch="sm_90")).compile("cubin")
    assert cubin.code[:4] == b"\x7fELF"


def match_in_simulator():
    from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

    from stratcal.backends import cuda as backend

    model = tiny_basin()
    kernel, members = basin_kernel(model.sizes), model.members(np.array([[0.01], [0.02]]))
    members["first_step"] = members["longest_step"] = 0.01
    members["tolerated_jolt"] = 10
    expected = cpu.run(kernel, members)
    # NumPy stands in for CuPy, and three lanes share sixteen cells unevenly.
    host = mock.Mock(asarray=np.array, zeros=np.zeros, asnumpy=np.array)
    host.cuda.Device().mem_info = 10**9, 10**9
    host.get_default_memory_pool().free_bytes.return_value = 0
    with (
        mock.patch.multiple(backend, cupy=host, MOST_LANES=3),
        # The simulator's own views forget that fields are attributes.
        mock.patch.object(FakeCUDAArray, "view", lambda a, kind: a._ary.view(kind, np.recarray)),
    ):
        found = backend.run(kernel, members)
    assert (expected["thickness"].max(axis=(1, 3)) > 1).all()
    for name in ("thickness", "elevation"):
        np.testing.assert_allclose(found[name], expected[name], atol=2e-3)


if __name__ == "__main__":
    compile_for_sm_90(Path(sys.argv[1])) if sys.argv[1:] else match_in_simulator()
