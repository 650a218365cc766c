import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stratcal.parallel.launcher import find_launch

BIN = Path(sys.executable).parent
LAUNCHERS = {
    "mpich": shutil.which("mpiexec.hydra", path=BIN),
    "openmpi": shutil.which("mpiexec.openmpi"),
}


@pytest.fixture
def no_library(tmp_path, monkeypatch):
    monkeypatch.delenv("MPI4PY_MPIABI", raising=False)  # it would override the search
    return {"MPI4PY_LIBMPI": str(tmp_path / "absent.so")}


def test_a_plain_process_needs_no_mpi_library(run, no_library):
    assert run("status", 1, **no_library) == (3, "")


def test_a_launcher_without_an_mpi_library_is_refused_once(run, no_library):
    status, output = run("status", 2, **no_library)
    assert (status, output.count("pip install mpich")) == (2, 1)


def test_a_library_that_was_asked_for_in_vain_is_named(run):
    status, output = run("status", 2, MPI4PY_MPIABI="absent")
    assert (status, output.count("MPI4PY_MPIABI=absent asks for")) == (2, 1)


@pytest.mark.parametrize("size", ["SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"])
def test_a_rank_that_finds_itself_alone_is_refused_with_the_remedy(run, size):
    status, output = run("status", 1, **{size: "4"})
    assert status == 2
    assert "started 4 ranks" in output
    assert "MPI4PY_MPIABI" in output


@pytest.mark.mpi
@pytest.mark.skipif(not all(LAUNCHERS.values()), reason="needs the mpich wheel and openmpi-bin")
@pytest.mark.parametrize("starter", LAUNCHERS)
def test_a_launcher_with_the_others_library_is_refused_once(
    configs, tmp_path, monkeypatch, starter
):
    monkeypatch.setenv("MPI4PY_MPIABI", "openmpi")
    if starter == "openmpi":
        monkeypatch.delenv("MPI4PY_MPIABI")  # which leaves the mpich wheel's
    line = [LAUNCHERS[starter], "-n", "2", BIN / "stratcal", "run", configs / "showcase.toml"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("does not match it")) == (2, 1), done.stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_mpichs_shared_memory_cannot_outlive_the_job(launcher):
    program = (
        "from stratcal.parallel.launcher import *; world = join_world(find_launch());"
        "world.Barrier(); world.rank or print(open('/proc/self/maps').read())"
    )
    line = [*launcher(2), sys.executable, "-c", program]
    maps = subprocess.check_output(line, text=True, timeout=120).splitlines()
    if not (shared := [each for each in maps if "/dev/shm/mpich_" in each]):
        pytest.skip("needs MPICH 5")
    assert all(each.endswith("(deleted)") for each in shared)


def test_inside_slurm_the_count_of_mpiexec_prevails(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "2")
    monkeypatch.setenv("PMI_SIZE", "64")
    assert find_launch().ranks == 64
