from unittest import mock

import pytest

from stratcal.backends import cpu, devices, gpu
from stratcal.campaign.devices import choose_device
from stratcal.campaign.simulation import Simulation
from stratcal.errors import InputError


def card(thickness_factor):
    """Stands in for a GPU that gives the CPU's thicknesses, times a factor."""

    def run(kernel, members, device):
        results = cpu.run(kernel, members)
        if device == "cuda":
            results["thickness"] *= thickness_factor()
        return results

    return mock.patch.object(devices, "run", run)


def test_auto_takes_a_gpu_that_matches_the_cpu(showcase):
    with card(lambda: 1.001):
        on_gpu = choose_device(showcase.problem.model, "auto", has_gpu=True)
    on_cpu = choose_device(showcase.problem.model, "auto", has_gpu=False)
    assert (on_gpu, on_cpu) == ("cuda", "cpu")
    works = (Simulation.of(showcase.problem.model, device) for device in (on_gpu, on_cpu))
    assert len({work.fingerprint for work in works}) == 1


@pytest.mark.parametrize("factor", [lambda: 1.1, lambda: float("nan"), lambda: 1 / 0])
def test_a_gpu_that_errs_is_not_used(showcase, capsys, factor):
    with card(factor):
        assert choose_device(showcase.problem.model, "auto", has_gpu=True) == "cpu"
        assert "Using the CPU, since" in capsys.readouterr().out
        with pytest.raises(InputError, match="use --device cpu"):
            choose_device(showcase.problem.model, "cuda", has_gpu=True)


@pytest.mark.skipif(gpu.count() > 0, reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_is_one_clear_error(stratcal, configs, tmp_path):
    out = tmp_path / "out"
    done = stratcal(
        "run", configs / "showcase.toml", "--device", "cuda", "--out", out, ranks=2, status=2
    )
    assert done.stderr.count("--device cuda needs an NVIDIA GPU") == 1
    assert not out.exists()
