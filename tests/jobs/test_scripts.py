"""The scripts with no scheduler: PBS's qsub is a mock. test_slurm.py has a real Slurm."""

import json
import os
import signal
import subprocess

import pytest

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


def progress(folder):
    return json.loads((folder / "progress.json").read_text())


def test_mpirun_passes_on_its_arguments_and_a_warning(jobs, home, program):
    line = [jobs / "mpirun.sh", "2", "my basin.toml", "--out", "first try"]
    with subprocess.Popen(line, **PIPES) as job:
        assert any("screening: started" in printed for printed in job.stdout)
        job.send_signal(signal.SIGUSR1)
        output = job.stdout.read()
    assert job.returncode == 75, output
    seen = progress(home / "first try")
    assert (seen["state"], seen["ranks"]) == ("stopped", 2)


def test_mpirun_without_a_config_prints_its_usage(jobs):
    done = subprocess.run([jobs / "mpirun.sh", "2"], **PIPES)
    assert (done.returncode, done.stdout[:6]) == (2, "usage:")


@pytest.fixture
def pbs(jobs, home, program, tmp_path):
    """Runs the script as PBS would, and gives its status and the lines that qsub noted."""
    submitted, nodes = tmp_path / "submitted", tmp_path / "nodes"
    submitted.touch()
    nodes.write_text("localhost\n" * 2)
    program("qsub", f'printf "%s\\n" "$RESTARTS" "$CONFIG" "$ARGS" "$PWD" "$@" >> "{submitted}"')
    given = {"PBS_O_WORKDIR": str(home), "PBS_NODEFILE": str(nodes), "PBS_JOBID": "7.server"}
    given |= {"CONFIG": "my basin.toml", "ARGS": ""}

    def pbs(**variables):
        environment = os.environ | given | variables
        done = subprocess.run([jobs / "pbs.sh"], cwd=tmp_path, env=environment, timeout=120)
        return done.returncode, submitted.read_text().splitlines()

    return pbs


def test_pbs_submits_itself_again_at_the_time_limit(pbs, jobs, home):
    options = "--out 'first try' --time-limit 00:00:01"
    again = ["-W", "depend=afterany:7.server", str(jobs / "pbs.sh")]
    assert pbs(ARGS=options) == (75, ["1", "my basin.toml", options, str(home), *again])
    seen = progress(home / "first try")
    assert (seen["state"], seen["ranks"]) == ("stopped", 2)


@pytest.mark.parametrize("status", [0, 1, 2, 3, 137])
def test_pbs_ends_on_any_other_status(pbs, program, status):
    program("mpiexec", f"exit {status}")
    assert pbs() == (status, [])


def test_pbs_does_not_come_back_after_qdel(pbs, program):
    program("mpiexec", "kill -TERM $PPID; exit 75")
    assert pbs() == (143, [])


def test_pbs_does_not_come_back_for_ever(pbs, program):
    program("mpiexec", "exit 75")
    assert pbs(RESTARTS="100") == (75, [])


def test_pbs_fails_if_qsub_does(pbs, program):
    program("mpiexec", "exit 75")
    program("qsub", "exit 38")
    assert pbs() == (38, [])


def test_the_slurm_scripts_differ_only_in_what_they_ask_for(jobs):
    cpu, gpu = (
        [line for line in (jobs / name).read_text().splitlines() if not line.startswith("#")]
        for name in ("slurm_cpu.sh", "slurm_gpu.sh")
    )
    assert cpu == gpu
