"""Run as a program, since numba picks the simulator or the real compiler when it is imported."""

import sys
import tomllib
from pathlib import Path
from unittest import mock

import numpy as np

from stratcal.backends import cpu
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.aquifer.schema import AquiferSettings
from stratcal.models.basin import timeline
from stratcal.models.basin.layout import basin_kernel
from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

CONFIGS = Path(__file__).parents[2] / "configs"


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
    notched = {"outline_km": [[0, 0], [8, 0], [8, 6], [2, 6], [2, 4], [0, 4]]}
    table = {
        "kind": "basin",
        "grid": {"nx": 4, "ny": 3, "cell_km": 2, "open_edges": ["east"]} | notched,
        "ages": [0.6, 0.4, 0],
        "layer_my": 0.1,
        "elevation": {"ramp": {"start": 30, "end": -80, "azimuth": 70}},
        "subsidence": 20,
        "basement": {"sand": 1},
        "rain": 100,
        "flexure": {"elastic_thickness_km": 0.5},
        "lithologies": {
            "sand": {"porosity": 0.5, "decay_m": 100},
            "lime": {"production": production},
        },
        "sources": {"river": river},
        "transport": coefficients
        | {"ns": 1.1, "max_erosion": 90, "k_failure": 0.01, "critical_slope": 12},
    }
    return Basin(BasinSettings.model_validate(table))


def upscaled_aquifer(**changes):
    """The coarse model takes every branch of the kernel, and the fine one only some."""
    table = tomllib.loads((CONFIGS / "aquifer.toml").read_text())["model"] | changes
    times, points = np.linspace(0.2, 2, 10), np.array([[0.4, 0.6]])
    return Aquifer(AquiferSettings.model_validate(table), times, points).upscaled()


def compile_for_sm_90(kernel):
    from cuda.core import Program, ProgramOptions
    from numba import cuda, types

    from stratcal.backends.cuda import launcher

    rows = types.uint8[:, ::1]
    card = mock.Mock(compute_capability=(9, 0))
    with mock.patch("numba.cuda.dispatcher.get_current_device", return_value=card):
        ptx, _ = cuda.compile_ptx(launcher(kernel), (rows,) * 4, fastmath=True, cc=(9, 0))
    assert ".target sm_90" in ptx
    assert "bar.sync" in ptx or "barrier.sync" in ptx
    cubin = Program(ptx, "ptx", ProgramOptions(arch="sm_90")).compile("cubin")
    assert cubin.code[:4] == b"\x7fELF"


def run_in_simulator(kernel, members, *shared):
    from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

    from stratcal.backends import cuda as backend

    # NumPy stands in for CuPy, and three lanes share the cells unevenly.
    host = mock.Mock(asarray=np.array, zeros=np.zeros, asnumpy=np.array)
    host.cuda.Device().mem_info = 10**9, 10**9
    host.get_default_memory_pool().free_bytes.return_value = 0
    with (
        mock.patch.multiple(backend, cupy=host, MOST_LANES=3),
        # The simulator's own views forget that fields are attributes.
        mock.patch.object(FakeCUDAArray, "view", lambda a, kind: a._ary.view(kind, np.recarray)),
    ):
        return backend.run(kernel, members, *shared)


def compile_basin():
    from stratcal.campaign.study import load_study

    compile_for_sm_90(basin_kernel(load_study(CONFIGS / "showcase.toml").problem.model.sizes))
    compile_for_sm_90(basin_kernel(tiny_basin().sizes))


def compile_aquifer():
    compile_for_sm_90(upscaled_aquifer().setting.kernel)


def simulate_basin():
    with mock.patch.object(timeline, "FEWEST_SPANS", 10):
        model = tiny_basin()
    kernel, members = basin_kernel(model.sizes), model.members(np.array([[0.01], [0.02]]))
    members["first_step"] = members["longest_step"] = 0.01
    members["tolerated_jolt"] = 10
    members["stream_number"][1] = 1e-3  # so that its cells look ahead
    expected, found = cpu.run(kernel, members), run_in_simulator(kernel, members)
    assert (expected["thickness"].max(axis=(1, 3)) > 1).all()
    for name in ("thickness", "elevation", "water_depth", "outflow"):
        np.testing.assert_allclose(found[name], expected[name], atol=2e-3)


def simulate_aquifer():
    model = upscaled_aquifer(grid={"nx": 10, "ny": 8}, coarse={"nx": 5, "ny": 4})
    values = np.random.default_rng(0).standard_normal((2, 20)) * [[0.5], [100]]
    arguments = model.setting.kernel, model.members(values), model.setting.shared
    expected, found = cpu.run(*arguments), run_in_simulator(*arguments)
    assert list(found["solved"]) == [True, False]
    assert (np.ptp(expected["curves"][0], axis=1) > 0.5).all()
    for name in ("curves", "heads"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-3)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
