import os
import shutil
import sys
from pathlib import Path

import pytest

from stratcal.campaign.study import load_study

SEARCH_PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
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
        "screening.trajectories=2",
        "screening.keep=6",
        "surrogate.runs=120",
        "surrogate.control_runs=40",
        "calibration.swarms=60",
    ]
