import subprocess
import sys

from stratcal.models.own.environment import without_launcher

RANK = """
import os, pathlib, sys
from mpi4py import MPI
from stratcal.models.own.environment import without_launcher
from stratcal.models.own.processes import run

child = [sys.executable, "-c", "from mpi4py import MPI; print('size', MPI.COMM_WORLD.size)"]
if MPI.COMM_WORLD.rank == 1:
    for log, start in ("alone", []), ("nested", sys.argv[1:]):
        run(start + child, pathlib.Path(), pathlib.Path(log), without_launcher(os.environ), 60)
"""


def test_the_launchers_variables_go_and_the_users_stay():
    theirs = """PMI_FD PMIX_RANK HYDI_CONTROL_FD OMPI_COMM_WORLD_SIZE OMPI_MCA_ess SLURM_PROCID
        SLURM_STEP_ID I_MPI_INFO_NUMA_NODE_NUM PALS_APID ALPS_APP_PE MV2_COMM_WORLD_RANK"""
    ours = """PATH I_MPI_ROOT OMPI_ALLOW_RUN_AS_ROOT OMPI_MCA_btl PMIX_MCA_gds LM_LICENSE_FILE
        SLURM_JOB_ID MV2_USE_CUDA"""
    assert list(without_launcher(dict.fromkeys(f"{theirs} {ours}".split(), "1"))) == ours.split()


def test_a_ranks_child_has_a_world_of_its_own(launcher, tmp_path):
    line = [*launcher(2), sys.executable, "-c", RANK, *launcher(2)]
    subprocess.run(line, cwd=tmp_path, check=True, timeout=200)
    assert "size 1" in (tmp_path / "alone").read_text()
    assert (tmp_path / "nested").read_text().count("2") == 2
