import pytest

from stratcal.parallel.launcher import find_launch


@pytest.fixture
def no_library(tmp_path):
    return {"MPI4PY_LIBMPI": str(tmp_path / "absent.so")}


def test_a_plain_process_needs_no_mpi_library(run, no_library):
    assert run("status", 1, **no_library) == (3, "")


def test_a_launcher_without_an_mpi_library_is_refused_once(run, no_library):
    status, output = run("status", 2, **no_library)
    assert (status, output.count("pip install mpich")) == (2, 1)


@pytest.mark.parametrize("size", ["SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"])
def test_a_rank_that_finds_itself_alone_is_refused_with_the_remedy(run, size):
    status, output = run("status", 1, **{size: "4"})
    assert status == 2
    assert "started 4 ranks" in output
    assert "MPI4PY_MPIABI" in output


def test_inside_slurm_the_count_of_mpiexec_prevails(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "2")
    monkeypatch.setenv("PMI_SIZE", "64")
    assert find_launch().ranks == 64
