"""Finds out how this process was started, and joins the other ranks."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stratcal.errors import InputError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

OPEN_MPI = "Open MPI's mpirun"
# Slurm comes last: inside its jobs an mpiexec starts only its own helpers through srun.
SIZE_AND_RANK_VARIABLES = {
    OPEN_MPI: ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    "a PMI launcher (MPICH's mpiexec, or srun)": ("PMI_SIZE", "PMI_RANK"),
    "srun": ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
}


@dataclass(frozen=True)
class Launch:
    launcher: str
    ranks: int
    rank: int


def find_launch() -> Launch | None:
    """None for a process on its own, which then needs no MPI library."""
    for launcher, (size, rank) in SIZE_AND_RANK_VARIABLES.items():
        if size in os.environ:
            ranks = int(os.environ[size])
            return Launch(launcher, ranks, int(os.environ.get(rank, 0))) if ranks > 1 else None
    return None


def join_world(launch: Launch) -> "Intracomm":
    import mpi4py

    started = f"{launch.launcher} started {launch.ranks} ranks"
    mpi4py.rc(initialize=False, finalize=True)
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"{started}, but no MPI library can be loaded; load your site's MPI module, "
            "or `pip install mpich` and use the mpiexec that comes with it"
        ) from error

    library = MPI.get_vendor()[0]
    mismatch = InputError(
        f"{started}, but the MPI library, {library}, does not match it and cannot join them; "
        "use that library's own mpiexec, give srun its --mpi=pmi2 or --mpi=pmix, or choose "
        "the launcher's library with MPI4PY_MPIABI=openmpi or MPI4PY_MPIABI=mpich"
    )
    if launch.launcher == OPEN_MPI and library != "Open MPI":
        raise mismatch  # starting the library would abort, with no word of the cause
    if not MPI.Is_initialized():
        MPI.Init_thread(MPI.THREAD_MULTIPLE)
    if MPI.COMM_WORLD.size != launch.ranks:
        raise mismatch
    if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
        raise InputError(
            f"the MPI library, {library}, does not grant MPI_THREAD_MULTIPLE; "
            "turn on its thread support, or load another MPI module"
        )
    return MPI.COMM_WORLD
