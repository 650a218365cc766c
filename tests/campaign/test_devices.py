from unittest import mock

import pytest
import xarray as xr

from stratcal.backends import cpu, devices, gpu
from stratcal.campaign.commands.resumable import Options, run_campaign
from stratcal.campaign.running.devices import choose_device
from stratcal.campaign.running.simulation import MOST_BATCH_BYTES, Simulation
from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.parallel.job import run_job
from stratcal.store.progress import read_progress


def card(thickness_factor):
    """Stands in for a GPU that gives the CPU's thicknesses, times a factor."""

    def run(kernel, members, device, *shared):
        results = cpu.run(kernel, members, *shared)
        if device == "cuda":
            results["thickness"] *= thickness_factor()
        return results

    return mock.patch.object(devices, "run", run)


def test_auto_takes_a_gpu_that_matches_the_cpu(showcase):
    with card(lambda: 1.001):
        assert choose_device(showcase.problem.model, "auto", has_gpu=True) == "cuda"
    assert choose_device(showcase.problem.model, "auto", has_gpu=False) == "cpu"


def test_batches_grow_with_the_card_until_their_records_are_too_large(showcase):
    model, works = showcase.problem.model, []
    for multiprocessors in 10, 20, 10**6:
        with (
            card(lambda: 1),
            mock.patch.object(gpu, "multiprocessors", lambda n=multiprocessors: n),
        ):
            works.append(Simulation.of(model, "cuda"))
    small, large, vast = (work.least_batch for work in works)
    each = sum(part.nbytes for part in model.simulate(model.parameters.median(), "cpu").values())
    assert large == 2 * small >= 20 and vast * each < 1.01 * MOST_BATCH_BYTES
    assert works[0].fingerprint == Simulation.of(model, "cpu").fingerprint


def test_chains_fill_a_card_in_joint_launches_and_resume_on_a_cpu(configs, tmp_path):
    sets = [
        "model.grid={nx=32, ny=32}",
        "samplers.walk={method='random_walk', groups=2, warm_up_steps=0}",
        "samplers.set={method='random_walk', groups=2, chains=3, warm_up_steps=0}",
        "stopping={stretch=8, budget=1}",
    ]
    launches = {"cpu": [], "cuda": []}

    def run(kernel, members, device, shared):
        launches[device].append(len(members))
        return cpu.run(kernel, members, shared)

    def campaign(device, has_gpu):
        def main(job):
            job.gpu = has_gpu
            study = load_study(configs / "aquifer.toml", sets)
            run_campaign(job, study, tmp_path, Options(device, draw=False))
            return 0

        with mock.patch.object(devices, "run", run):
            run_job(main)
        return xr.load_datatree(tmp_path / "results.nc")["posterior"]

    with mock.patch.object(gpu, "multiprocessors", lambda: 21):
        first = campaign("cuda", has_gpu=True)
    assert launches["cuda"].count(22) >= 8 and launches["cuda"].count(6) >= 8
    assert campaign("cpu", has_gpu=False).equals(first)
    assert all(stage.reused == stage.done > 0 for stage in read_progress(tmp_path).stages)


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
