"""Whole campaigns, through the command line."""

import csv
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import netCDF4
import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.study import load_study
from stratcal.store.progress import read_progress


def computed(folder):
    stages = read_progress(folder).stages
    return {stage.name: stage.done - stage.reused for stage in stages if stage.done > stage.reused}


def assert_same_bits(first, second):
    trees = (xr.load_datatree(folder / "results.nc") for folder in (first, second))
    xr.testing.assert_identical(*trees)
    assert (first / "predictions.csv").read_bytes() == (second / "predictions.csv").read_bytes()


@pytest.fixture(scope="module")
def finished(stratcal, configs, small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    done = stratcal("run", configs / "showcase.toml", "--out", folder, sets=small, report=True)
    assert f"Report: {folder / 'report.html'}" in done.stdout
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


@pytest.mark.parametrize("ranks", [pytest.param(2, marks=pytest.mark.slow), 3])
def test_any_number_of_ranks_gives_the_same_bits(
    stratcal, configs, small, finished, tmp_path, ranks
):
    stratcal("run", configs / "showcase.toml", "--out", tmp_path, ranks=ranks, sets=small)
    assert read_progress(tmp_path).ranks == ranks
    assert_same_bits(finished, tmp_path)


def test_a_warning_while_the_job_starts_also_gives_75(command, configs, tmp_path):
    line = command("run", configs / "showcase.toml", "--out", tmp_path)
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, env=environment) as job:
        assert any("numpy" in imported for imported in job.stderr)
        job.send_signal(signal.SIGUSR1)
        job.stderr.read()
    assert job.returncode == 75


def test_damaged_shards_are_set_aside_and_only_their_lost_rows_computed_again(
    stratcal, configs, small, finished, copy
):
    [shard] = copy.glob("shards/*.tar")
    image = bytearray(shard.read_bytes())
    image[len(image) // 3] ^= 1
    shard.write_bytes(image[:-70_000])
    done = stratcal("run", configs / "showcase.toml", "--out", copy, sets=small, ranks=2)
    assert f"{shard} is cut short or damaged" in done.stderr
    assert set(computed(copy)) == {"screening", "prediction"}
    assert computed(copy)["screening"] < 190
    assert_same_bits(finished, copy)


def test_a_full_or_read_only_disk_gives_one_clear_error_and_the_campaign_resumes(
    command, configs, small, finished, tmp_path
):
    disk, kept = tmp_path / "disk", tmp_path / "kept"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=5m none {disk}"
    if subprocess.run(f"unshare -rm {mount}", shell=True).returncode:
        pytest.skip("needs Linux's mount namespaces")
    line = command("run", configs / "showcase.toml", "--out", disk / "out", sets=small, ranks=2)
    run = f"{shlex.join(line)} >/dev/null; echo $?"
    remounts = [f"mount -o remount,{options} {disk}" for options in ("ro", "rw,size=50m")]
    script = [mount, run, remounts[0], run, remounts[1], run, f"cp -r {disk}/out {kept}"]
    done = subprocess.run(["unshare", "-rm", "sh", "-c", "; ".join(script)], capture_output=True)
    assert done.stdout.split() == [b"2", b"2", b"0"], done.stderr
    assert done.stderr.count(b"quota is full") == done.stderr.count(b"Read-only file system") == 1
    assert computed(kept)["screening"] < 190
    assert_same_bits(finished, kept)


def test_a_folder_of_a_newer_format_is_left_as_it_is(stratcal, configs, small, copy):
    with netCDF4.Dataset(copy / "results.nc", "a") as results:
        results.stratcal_format = 2
    before = (copy / "progress.json").read_text()
    done = stratcal("run", configs / "showcase.toml", "--out", copy, sets=small, status=2)
    assert "upgrade stratcal" in done.stderr
    assert (copy / "progress.json").read_text() == before


def test_a_kill_while_results_are_written_leaves_the_last_good_ones(configs, small, finished, copy):
    program = (
        "import os, xarray, stratcal.cli\n"
        "def die(tree, path, **_): path.write_bytes(b'half'); os.kill(os.getpid(), 9)\n"
        "xarray.DataTree.to_netcdf = die\n"
        "stratcal.cli.main()"
    )
    arguments = ["run", configs / "showcase.toml", "--out", copy, *(f"--set={s}" for s in small)]
    assert subprocess.run([sys.executable, "-c", program, *arguments]).returncode == -9
    assert_same_bits(finished, copy)


def test_another_kind_of_processor_finds_all_the_work_stored(
    stratcal, configs, small, copy, monkeypatch
):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    stratcal("run", configs / "showcase.toml", "--out", copy, sets=small)
    assert computed(copy) == {}


@pytest.mark.slow
def test_an_edited_input_file_reuses_no_run_and_undoing_it_reuses_all(
    stratcal, configs, small, copy, tmp_path
):
    data = shutil.copytree(configs / "showcase", tmp_path / "data")
    arguments, sets = ("run", configs / "showcase.toml", "--out", copy), [*small, f"data='{data}'"]
    curve = (data / "sea_level.csv").read_text().splitlines()
    edited = [*curve[:9], curve[9].split(",")[0] + ",1.5", *curve[10:]]
    for lines, screening in [(edited, 190), (curve, None)]:
        (data / "sea_level.csv").write_text("\n".join(lines))
        stratcal(*arguments, sets=sets, ranks=2)
        assert computed(copy).get("screening") == screening


def test_new_data_reuse_the_stored_runs(stratcal, configs, small, copy):
    change = ["observations.well.sites=['W2', 'W4']"]
    stratcal("run", configs / "showcase.toml", "--out", copy, sets=small + change)
    assert set(computed(copy)) <= {"candidates", "terms", "fit", "misfit", "swarms", "prediction"}
    assert computed(copy)["prediction"] == 60


@pytest.mark.slow
def test_status_and_report_work_while_a_job_runs(command, stratcal, configs, small, copy):
    line = command(
        "run", configs / "showcase.toml", "--out", copy, sets=[*small, "surrogate.runs=30000"]
    )
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as job:
        assert any("training: started" in printed for printed in job.stdout)
        status, report = (stratcal(name, copy).stdout for name in ("status", "report"))
        job.kill()
    assert "running" in status
    assert "results of an earlier one" in report


@pytest.mark.parametrize(
    ("ranks", "warning"),
    [(2, signal.SIGUSR1), pytest.param(None, signal.SIGTERM, marks=pytest.mark.slow)],
)
def test_a_warned_job_keeps_its_work_and_exits_75(
    command, stratcal, configs, small, finished, tmp_path, ranks, warning
):
    arguments = "run", configs / "showcase.toml", "--out", tmp_path
    line = command(*arguments, ranks=ranks, sets=[*small, "surrogate.runs=30000"])
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as job:
        assert any("training: started" in printed for printed in job.stdout)
        refusal = stratcal(*arguments, sets=small, status=2).stderr
        while "training" not in computed(tmp_path):
            time.sleep(0.1)
        job.send_signal(warning)
        assert f"Stopped, since {warning.name}" in job.stdout.read()
    assert job.returncode == 75
    assert "another job is working" in refusal
    assert read_progress(tmp_path).state == "stopped"
    stratcal(*arguments, sets=small)
    assert computed(tmp_path).get("training", 0) < 120
    assert "screening" not in computed(tmp_path)
    assert_same_bits(finished, tmp_path)


def test_a_time_limit_stops_the_job(stratcal, configs, tmp_path):
    arguments = "run", configs / "patani2021.toml", "--out", tmp_path, "--time-limit"
    assert "time limit" in stratcal(*arguments, "00:00:03", ranks=2, status=75).stdout
    assert "stopped" in stratcal("status", tmp_path).stdout
    assert "HH:MM:SS" in stratcal(*arguments, "10:30", status=2).stderr


def test_a_finished_campaign_computes_nothing_again(stratcal, configs, small, finished, copy):
    stratcal("run", configs / "showcase.toml", "--out", copy, sets=small)
    assert computed(copy) == {}
    assert_same_bits(finished, copy)


def test_a_new_site_and_a_larger_design_need_only_the_added_runs(stratcal, configs, small, copy):
    changes = ["sites.at.W6={x_km=100, y_km=33}", "surrogate.runs=130"]
    stratcal("run", configs / "showcase.toml", "--out", copy, sets=small + changes)
    fits = {"candidates": 1, "terms": 9, "fit": 1, "misfit": 1}
    assert computed(copy) == {"training": 10, **fits, "swarms": 3, "prediction": 60}
    assert "W6,thickness,167.0,94.0" in (copy / "predictions.csv").read_text()


def test_a_change_to_the_model_reuses_no_run(stratcal, configs, small, copy):
    change = ["model.sources.source1.water[2]=271"]
    stratcal("run", configs / "showcase.toml", "--out", copy, sets=small + change)
    assert not any(s.reused for s in read_progress(copy).stages if s.name != "decisions")


def test_predictions_are_percentiles_of_the_full_model(finished, configs, small):
    with (finished / "predictions.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["site", "quantity", "from", "to", "p05", "p50", "p95"]
    assert len(rows) == 5 * 11 * 5
    values = xr.load_datatree(finished / "results.nc")["calibration/parameters"].values
    columns = load_study(configs / "showcase.toml", small).problem.model.simulate(values, "cpu")[
        "thickness"
    ][..., 10, 10]
    [whole] = (
        row for row in rows if list(row.values())[:4] == ["W3", "thickness", "167.0", "94.0"]
    )
    found = [float(whole[name]) for name in ("p05", "p50", "p95")]
    np.testing.assert_allclose(
        found, np.percentile(columns.sum((1, 2)), [5, 50, 95], method="weibull"), atol=0.01
    )


def test_calibration_improves_the_fit_and_screened_out_parameters_still_vary(finished):
    tree = xr.load_datatree(finished / "results.nc")
    data = tree["observed_data"]
    before, after = (
        np.mean(((tree["predictions"][band][data.output_index] - data.value) / data.error) ** 2)
        for band in ("prior_p50", "p50")
    )
    assert after < before / 2
    assert (tree["calibration/parameters"].std("member") > 0).all()


def test_the_papers_procedure_freezes_what_it_screens_out(stratcal, configs, small, tmp_path):
    stratcal(
        "run", configs / "patani2021.toml", "--out", tmp_path, sets=[*small, "screening.keep=3"]
    )
    tree = xr.load_datatree(tmp_path / "results.nc")
    varies = np.ptp(tree["calibration/parameters"].values, axis=0) > 0
    assert np.array_equal(varies, tree["screening/rank"] > 0)
    leaders = np.argsort(tree["screening/principal_share"].values)[-3:]
    assert varies[leaders].all()
    assert {stage.name: stage.total for stage in read_progress(tmp_path).stages}["training"] == 69


def test_status_and_report_read_a_finished_folder(stratcal, copy):
    status = stratcal("status", copy).stdout
    assert "finished" in status
    assert "120 of 120" in status
    (copy / "report.html").unlink()
    stratcal("report", copy)
    assert "Showcase basin" in (copy / "report.html").read_text()


@pytest.mark.parametrize("name", ["status", "report"])
def test_a_folder_without_a_campaign_is_bad_input(stratcal, tmp_path, name):
    assert "stratcal run" in stratcal(name, tmp_path, status=2).stderr
