"""Campaigns on a model that fails for some members."""

import csv
import itertools
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.commands import resumable as commands
from stratcal.campaign.running.simulation import Simulation
from stratcal.campaign.stages import workers
from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.parallel.child import Child
from stratcal.parallel.job import run_job
from stratcal.store.progress import read_progress
from tests.campaign.flaky import Flaky


def bar_at(model, share):
    """The first parameter's value above which lies this share of its prior."""
    return model.parameters.values(np.full((1, len(model.parameters)), 1 - 2 * share))[0, 0]


@pytest.fixture
def campaign(configs, small, tmp_path, monkeypatch):
    def run(share, *settings, retry=False):
        study = load_study(configs / "showcase.toml", [*small, *settings])
        flaky = Flaky(model := study.problem.model, "raise", bar_at(model, share))
        study = replace(study, truth=model.parameters.median())
        monkeypatch.setattr(commands, "prepare_work", lambda *_: Simulation.of(flaky, "cpu"))
        run_job(
            lambda job: commands.run_campaign(
                job, study, tmp_path, commands.Options("cpu", None, retry, not retry)
            )
        )
        return flaky.bar, xr.load_datatree(tmp_path / "results.nc")

    return run


@pytest.mark.parametrize(
    ("fault", "limit", "reason"),
    [
        ("raise", None, "ZeroDivisionError: =1/0 in <b>line</b> 3"),
        ("nan", None, "NaN or infinity in its elevation"),
        ("hang", 2.0, "took over failures.time_limit_s = 2"),
        ("crash", 60.0, "crashed (Killed)"),
    ],
)
def test_a_failure_costs_that_member_alone(showcase, fault, limit, reason):
    model = showcase.problem.model
    values = model.parameters.values(np.outer([0, 1, -0.5], np.ones(94)))
    work = Simulation(Flaky(model, fault, bar_at(model, 0.1)), "cpu", limit, fault)
    records, failures = work(values)
    assert failures == {1: reason}
    assert np.array_equal(records["thickness"], model.simulate(values[::2], "cpu")["thickness"])


def test_every_stage_goes_on_without_its_failures_and_they_can_be_tried_again_alone(
    campaign, stratcal, configs, tmp_path
):
    bar, tree = campaign(0.15, "failures.most_share=0.7")
    stages = set(tree["failures/stage"].values)
    assert stages == {"screening", "training", "control", "prediction"}
    assert (tree["failures/parameters"][:, 0] > bar).all()
    lost = (tree["failures/stage"] == "prediction").sum()
    assert tree["calibration"].sizes["member"] == 60 - lost
    assert np.isfinite(tree["predictions"].dataset.to_array()).all()
    page = (tmp_path / "report.html").read_text()
    assert "Some runs failed" in page and "<b>line" not in page
    assert "failures.csv" in stratcal("status", tmp_path).stdout

    with (tmp_path / "failures.csv").open() as file:
        listed = list(csv.DictReader(file))
    table = tmp_path / "again.csv"
    members = "--members", tmp_path / "failures.csv"
    stratcal("simulate", configs / "showcase.toml", *members, "--table", table)
    assert len(table.read_text().splitlines()) == 1 + len(listed) == 1 + tree["failures/stage"].size

    before = {stage.name: stage.failed for stage in read_progress(tmp_path).stages}
    assert "failures" not in campaign(-1, retry=True)[1].children
    after = {stage.name: stage.done - stage.reused for stage in read_progress(tmp_path).stages}
    assert all(after[name] == before[name] for name in ("screening", "training", "control"))
    assert not (tmp_path / "failures.csv").exists()


@pytest.mark.slow
def test_too_many_failures_stop_the_campaign_and_name_the_range(campaign, showcase, tmp_path):
    with pytest.raises(InputError) as refusal:
        campaign(0.45, "screening.trajectories=10", "failures.most_share=0.3")
    first = showcase.problem.model.parameters.names[0]
    assert f"lie:\n  {first} above" in str(refusal.value)
    assert "ZeroDivisionError" in str(refusal.value)
    assert (tmp_path / "failures.csv").exists()


@pytest.mark.slow
def test_a_run_over_the_time_limit_is_tried_again_under_a_longer_one(
    stratcal, configs, small, tmp_path
):
    arguments = "run", configs / "showcase.toml", "--out", tmp_path
    refusal = stratcal(*arguments, sets=[*small, "failures.time_limit_s=1e-4"], status=2).stderr
    assert "truth: the run failed: took over failures.time_limit_s = 0.0001" in refusal
    stratcal(*arguments, sets=[*small, "failures.time_limit_s=60"], ranks=2)
    assert not (tmp_path / "failures.csv").exists()


@pytest.mark.parametrize("longest_stretch", [30, 0])
def test_chains_that_an_outage_stopped_go_on_when_told_to_retry(
    tmp_path, monkeypatch, longest_stretch
):
    config = Path(__file__).parents[1] / "store/format1/chains.toml"
    study, calls = load_study(config, ["stopping.budget=1200"]), itertools.count()
    healthy = study.problem.model.simulate

    def failing_later(values, device):
        if max((next(calls) for _ in values), default=0) > 900:
            raise OSError("the licence server is down")
        return healthy(values, device)

    def run(folder, retry=False):
        run_job(
            lambda job: commands.run_campaign(
                job, study, folder, commands.Options("cpu", None, retry, False)
            )
        )
        return xr.load_datatree(folder / "results.nc")

    monkeypatch.setattr(workers, "LONGEST_STRETCH_SECONDS", longest_stretch)
    for simulate in (failing_later, healthy):
        monkeypatch.setattr(study.problem.model, "simulate", simulate)
        with pytest.raises(InputError, match=r"(?s)walk chains: .*licence server.*--retry-failed"):
            run(tmp_path)
    retried = run(tmp_path, retry=True)
    xr.testing.assert_identical(retried["posterior"], run(tmp_path)["posterior"])


def test_a_model_in_a_child_process_has_one_blas_thread():
    child = Child(partial(partial, eval))
    pools = child("__import__('numpy') and __import__('threadpoolctl').threadpool_info()", 60)
    assert {pool["num_threads"] for pool in pools} == {1}
