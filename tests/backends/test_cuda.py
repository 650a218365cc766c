from unittest import mock

import numpy as np
import pytest

from stratcal.backends import cpu, devices, gpu
from stratcal.backends.cuda_plan import WORD, Card, Plan
from stratcal.backends.kernel import Kernel, record
from stratcal.models.basin import timeline
from stratcal.problem.germs import draw
from tests.backends.small_models import tiny_basin, upscaled_aquifer

pytest.importorskip("numba_cuda", reason="needs the cuda extra, as in .ci/run")
H100 = Card((9, 0), 132, 228 * 1024)
needs_a_gpu = pytest.mark.skipif(not gpu.count(), reason="needs a GPU")


@pytest.mark.parametrize("lanes", [1, 100, 256, 1100, 16_384])
def test_the_planned_blocks_fit_on_a_multiprocessor_together(lanes):
    work = record(**{f"field{n}": (np.float32, 3**n) for n in range(12)}, last=(np.float64,))
    plan = Plan(Kernel(print, work, work, work, lanes), H100)
    assert plan.lanes % 32 == 0 and plan.blocks * plan.lanes <= 1024
    assert plan.blocks * (plan.shared_words * WORD + 1024) <= H100.shared_bytes
    assert sorted(plan.near.names + plan.far.names) == sorted(work.names)
    assert "field7" in plan.near.names and "field11" in plan.far.names


@pytest.mark.parametrize("name", ["basin", "aquifer"])
def test_a_kernel_compiles_for_sm_90_once(name, tmp_path, monkeypatch):
    from stratcal.backends import cuda, cuda_compiler

    monkeypatch.setenv("CUPY_CACHE_DIR", str(tmp_path))
    kernel = (tiny_basin() if name == "basin" else upscaled_aquifer()).setting.kernel
    with mock.patch.object(cuda_compiler, "to_ptx", wraps=cuda_compiler.to_ptx) as compiler:
        first, again = (cuda.cubin(Plan(kernel, H100)) for _ in range(2))
    assert compiler.call_count == 1 and first == again
    assert first.read_bytes().startswith(b"\x7fELF")
    assert b"\0" + cuda.ENTRY.encode() + b"\0" in first.read_bytes()


def test_the_gpus_range_counts_like_pythons():
    from numba import cuda

    from stratcal.backends.cuda_range import with_plain_range

    def digits():
        found = 0
        for i in range(3):
            for j in range(i + 4, 0, -3):
                found = 7 * found + j
        for k in range(2, 4):
            for j in range(k, 3):
                found = 7 * found + j
        return found

    expected = digits()
    ptx, _ = cuda.compile_ptx(with_plain_range(digits), (), device=True, cc=(9, 0))
    assert f", {expected};" in ptx  # the compiler works it out


def in_both_orders(kernel, members, *shared):
    from tests.backends.lanes import simulated_card

    found = []
    for order in 1, -1:
        with simulated_card(order):
            found.append(devices.run(kernel, members, "cuda", *shared))
    assert found[0].tobytes() == found[1].tobytes(), "a barrier is missing"
    return found[0]


def test_the_basins_lanes_match_the_cpu_in_any_order():
    with mock.patch.object(timeline, "FEWEST_SPANS", 10):
        model = tiny_basin().with_step_scale(150)
        members = model.members(np.array([[0.01], [0.02]]))
    members["stream_number"][1] = 1e-3  # so that its cells look ahead
    arguments = model.setting.kernel, members, model.setting.shared
    expected, found = cpu.run(*arguments), in_both_orders(*arguments)
    assert (expected["thickness"].max(axis=(1, 3)) > 1).all()
    for name in ("thickness", "elevation", "water_depth", "outflow"):
        np.testing.assert_allclose(found[name], expected[name], atol=2e-3)


def test_the_aquifers_lanes_match_the_cpu_in_any_order():
    model = upscaled_aquifer(grid={"nx": 10, "ny": 8}, coarse={"nx": 5, "ny": 4})
    values = np.random.default_rng(0).standard_normal((2, 20)) * [[100], [0.5]]
    arguments = model.setting.kernel, model.members(values), model.setting.shared
    expected, found = cpu.run(*arguments), in_both_orders(*arguments)
    assert list(found["solved"]) == [False, True]
    assert (np.ptp(expected["curves"][1], axis=1) > 0.5).all()
    for name in ("curves", "heads"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-3)


@pytest.mark.gpu
@needs_a_gpu
def test_a_gpu_matches_the_cpu_on_the_basin_whatever_the_batch(showcase):
    model = showcase.problem.model
    values = model.parameters.values(draw(8, model.parameters.bounded, np.random.default_rng(0)))
    on_cpu, on_gpu = (model.simulate(values, device)["thickness"] for device in ("cpu", "cuda"))
    difference = (on_gpu - on_cpu).sum(axis=(1, 2))
    assert np.sqrt(np.mean(difference**2, axis=(1, 2))).mean() < 2
    assert np.array_equal(model.simulate(values[5:7], "cuda")["thickness"], on_gpu[5:7])


@pytest.mark.gpu
@needs_a_gpu
def test_a_gpu_matches_the_cpu_on_the_aquifer_whatever_the_batch():
    """There are more members than blocks, so each block clears its work and goes on."""
    members = 20 * gpu.multiprocessors()
    model, values = upscaled_aquifer(), np.random.default_rng(0).standard_normal((members, 20))
    on_cpu, on_gpu = (model.simulate(values, device)["curves"] for device in ("cpu", "cuda"))
    assert np.sqrt(np.mean((on_gpu - on_cpu) ** 2, axis=(1, 2))).max() < 2e-3
    assert np.array_equal(model.simulate(values[-2:], "cuda")["curves"], on_gpu[-2:])
