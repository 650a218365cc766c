import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import scipy.linalg  # noqa: F401  (loads its own BLAS, so that the limit reaches it)
from threadpoolctl import threadpool_limits

from stratcal.campaign.study import load_study

BIN = Path(sys.executable).parent
SEARCH_PATH = os.pathsep.join([str(BIN), os.environ["PATH"]])
# Debian's name for Open MPI's launcher, which the mpich wheel's does not hide.
MPIEXEC = {"default": "mpiexec", "openmpi": "mpiexec.openmpi"}
OPEN_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_orte_execute_quiet": "1",  # no banner after a status other than 0
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def pytest_addoption(parser):
    parser.addoption(
        "--launcher",
        choices=list(MPIEXEC),
        default="default",
        help="the mpiexec beside Python or on the path, or Debian's Open MPI with its library",
    )


def pytest_configure(config):
    os.environ.update(OPEN_MPI_SETTINGS)
    # A shell's background job ignores Ctrl-C, and the tests that send one would wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threadpool_limits(1)  # BLAS threads that wait for a busy core are a hundred times slower
    if config.getoption("launcher") == "openmpi":
        os.environ["MPI4PY_MPIABI"] = "openmpi"


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "launcher" in item.fixturenames:
            item.add_marker("mpi")


@pytest.fixture(scope="session")
def launcher(pytestconfig):
    """The words that start a command on so many ranks. Every test that uses it is marked `mpi`."""
    name = MPIEXEC[pytestconfig.getoption("launcher")]

    def launcher(ranks):
        if not (program := shutil.which(name, path=SEARCH_PATH)):
            pytest.fail(f"{name} is not installed")
        return [program, "-n", str(ranks)]

    return launcher


@pytest.fixture(scope="session")
def configs():
    return Path(__file__).parents[1] / "configs"


@pytest.fixture(scope="session")
def showcase(configs):
    return load_study(configs / "showcase.toml")


@pytest.fixture(scope="session")
def small():
    """Settings that make the showcase take seconds."""
    return [
        "model.step_scale=8",
        "screening.trajectories=2",
        "screening.keep=6",
        "surrogate.runs=120",
        "surrogate.control_runs=40",
        "calibration.members=60",
    ]


@pytest.fixture(scope="session")
def command(launcher):
    """The command line for `stratcal ...`, under a launcher if ranks are given."""

    def build(*arguments, ranks=None, sets=(), report=False):
        start = launcher(ranks) if ranks else []
        overrides = [word for setting in sets for word in ("--set", setting)]
        if arguments[0] in ("run", "validate") and not report:
            overrides.append("--no-report")  # which would take a third of the time
        return [str(word) for word in (*start, BIN / "stratcal", *arguments, *overrides)]

    return build


@pytest.fixture(scope="session")
def stratcal(command):
    def run(*arguments, status=0, cwd=None, **options):
        line = command(*arguments, **options)
        done = subprocess.run(line, capture_output=True, text=True, timeout=600, cwd=cwd)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
