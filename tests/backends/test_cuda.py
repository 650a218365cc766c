import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from stratcal.backends import gpu
from stratcal.problem.germs import draw
from tests.backends.cuda_checks import upscaled_aquifer

needs_extra = pytest.mark.skipif(
    not importlib.util.find_spec("numba_cuda"), reason="needs the cuda extra, as in .ci/run"
)


def check(*arguments, **environment):
    command = [sys.executable, Path(__file__).with_name("cuda_checks.py"), *arguments]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr


@needs_extra
@pytest.mark.parametrize("model", ["basin", "aquifer"])
def test_the_kernel_compiles_for_sm_90(model):
    check(f"compile_{model}")


@needs_extra
@pytest.mark.parametrize("model", ["basin", "aquifer"])
def test_blocks_in_the_simulator_match_the_cpu(model):
    check(f"simulate_{model}", NUMBA_ENABLE_CUDASIM="1")


@pytest.mark.skipif(not gpu.count(), reason="needs a GPU")
def test_a_gpu_matches_the_cpu_whatever_the_batch(showcase):
    model = showcase.problem.model
    values = model.parameters.values(draw(32, model.parameters.bounded, np.random.default_rng(0)))
    on_cpu, on_gpu = (model.simulate(values, device)["thickness"] for device in ("cpu", "cuda"))
    difference = (on_gpu - on_cpu).sum(axis=(1, 2))
    assert np.sqrt(np.mean(difference**2, axis=(1, 2))).mean() < 2
    assert np.array_equal(model.simulate(values[5:7], "cuda")["thickness"], on_gpu[5:7])


@pytest.mark.skipif(not gpu.count(), reason="needs a GPU")
def test_a_gpu_matches_the_cpu_on_the_aquifer_whatever_the_batch():
    model, values = upscaled_aquifer(), np.random.default_rng(0).standard_normal((32, 20))
    on_cpu, on_gpu = (model.simulate(values, device)["curves"] for device in ("cpu", "cuda"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=2e-3)
    assert np.array_equal(model.simulate(values[5:7], "cuda")["curves"], on_gpu[5:7])
