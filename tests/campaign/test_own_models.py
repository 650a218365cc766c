"""Whole campaigns on users' own models, from the examples that `stratcal init` writes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from scipy.optimize import least_squares

from stratcal.campaign.commands.examples import EXAMPLES, write_example
from stratcal.campaign.study import load_study
from stratcal.cli import app
from stratcal.errors import InputError
from stratcal.store.results import read_results


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"modflow"}))
def test_an_example_is_complete_and_is_never_written_over(name, tmp_path):
    config = write_example(name.upper(), tmp_path)
    assert load_study(config).planned_runs()
    config.write_text("mine")
    with pytest.raises(InputError, match="is there already"):
        write_example(name, tmp_path)
    assert config.read_text() == "mine"


@pytest.mark.skipif(not (shutil.which("mf6") or os.environ.get("CI")), reason="needs mf6")
def test_modflow_on_two_ranks_recovers_its_conductivities(stratcal, tmp_path):
    config = write_example("modflow", tmp_path)
    stratcal("run", config, "--out", tmp_path / "out", ranks=2, sets=["refinement.runs=40"])
    results = read_results(tmp_path / "out")
    low, middle, high = np.percentile(results["calibration"].dataset["parameters"], [1, 50, 99], 0)
    truth = results["truth"].dataset["parameters"].values
    assert ((low < truth) & (truth < high)).all()
    assert (abs(middle / truth - 1) < [0.03, 0.05, 0.2]).all()
    assert sorted(path.name for path in (tmp_path / "out").iterdir() if path.is_dir()) == ["shards"]


def test_the_tracer_example_brackets_the_least_squares_fit(stratcal, tmp_path):
    config = write_example("tracer", tmp_path)
    sets = ["samplers.s={method='tempering',particles=50,polishing=0}", "stopping.rhat=1.05"]
    stratcal("run", config, "--out", tmp_path / "out", sets=sets)
    problem = load_study(config).problem

    def misfits(values):
        outputs = problem.model.simulate(values[None], "cpu")["outputs"][0]
        return problem.observations.likelihood.whitened(outputs)

    fit = least_squares(misfits, [2, 0.5])
    spread = np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)) * np.mean(fit.fun**2))
    posterior = read_results(tmp_path / "out")["posterior"].dataset
    for name, best, sd in zip(("velocity", "dispersion"), fit.x, spread, strict=True):
        assert abs(posterior[name].median() - best) < 0.3 * sd
        assert posterior[name].std() == pytest.approx(sd, rel=0.2)


def test_the_tracer_column_solves_its_equation_and_its_inlet(configs):
    from stratcal.models.own.loading import load_function

    function = load_function("column.py:breakthrough", configs / "tracer")
    v, d, t, h = 2.0, 0.7, np.array([0.5, 2.0, 4.0]), 1e-3

    def c(x, later=0.0):
        return function(np.array([v]), np.array([d]), x, t + later)[0]

    rate, slope = (c(3, h) - c(3, -h)) / (2 * h), (c(3 + h) - c(3 - h)) / (2 * h)
    assert rate == pytest.approx(d * (c(3 + h) - 2 * c(3) + c(3 - h)) / h**2 - v * slope, abs=1e-5)
    assert c(0) - d / v * (c(h) - c(-h)) / (2 * h) == pytest.approx(1, abs=1e-5)


SLEEPER = """
[model]
kind = "program"
command = ["sh", "sleep.sh", "{{k}}"]
parameters.k = { uniform = [1, 2] }
outputs.y = { file = "out.csv" }

[observations.y]
values = 1.5
error = 0.1
"""


@pytest.mark.parametrize(
    "ending", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)]
)
def test_no_program_outlives_its_job_and_none_counts_as_failed(command, tmp_path, ending):
    (tmp_path / "model.toml").write_text(SLEEPER)
    (tmp_path / "sleep.sh").write_text(f"setsid sleep 600 & echo $! >> {tmp_path}/pids; wait")
    line = command("run", tmp_path / "model.toml", "--out", tmp_path / "out", ranks=2)
    pids = tmp_path / "pids"
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and not (pids.exists() and len(pids.read_text().split()) == 2):
            time.sleep(0.05)
        family = psutil.Process(job.pid).children(recursive=True)
        for rank in [one for one in family if "--out" in one.cmdline()]:
            rank.send_signal(ending)
    _, alive = psutil.wait_procs(family, timeout=20)
    assert not [one for one in alive if one.status() != psutil.STATUS_ZOMBIE]
    assert not (tmp_path / "out/failures.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installation_without_mpi_completes_the_showcase(configs, tmp_path, origin):
    def run(*words, **options):
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source, scripts = f"git+{configs.parent.as_uri()}", tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", "venv")
    if origin == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", source)
        [source] = tmp_path.glob("*.whl")
    run(scripts / "pip", "install", source)
    bare = {"env": {"PATH": str(scripts), "HOME": str(tmp_path)}}
    run("stratcal", "init", "showcase", "demo", **bare)
    assert "pip install mpich" in run("stratcal", "run", "demo/showcase.toml", **bare)
    assert (tmp_path / "runs/showcase/report.html").exists()


def test_a_function_that_changes_the_working_folder_does_not_move_the_campaign(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_example("function", Path("mine"))
    with Path("mine/function/theis.py").open("a") as source:
        source.write("import os\nos.chdir(os.path.dirname(__file__))\n")
    words = ["run", "mine/function.toml", "--no-report", "--set", "calibration.method=smoother"]
    assert app(words, standalone_mode=False) == 0
    assert (tmp_path / "runs/function/results.nc").exists()


def test_check_warns_of_a_prior_on_which_runs_fail(tmp_path, capsys):
    config = write_example("function", tmp_path)
    app(
        ["check", str(config), "--set", "model.parameters.storativity={uniform=[-1,1]}"],
        standalone_mode=False,
    )
    assert "of 8 trial runs failed (NaN or infinity" in capsys.readouterr().out
