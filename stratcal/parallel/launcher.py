"""Finds out how this process was started, and joins the other ranks."""

import os
import re
import shutil
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stratcal.errors import InputError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

OPEN_MPI = "Open MPI's mpirun"
SRUN = "srun"
# Slurm comes last: inside its jobs an mpiexec starts only its own helpers through srun.
SIZE_AND_RANK_VARIABLES = {
    OPEN_MPI: ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    "a PMI launcher (MPICH's mpiexec, or srun)": ("PMI_SIZE", "PMI_RANK"),
    SRUN: ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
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


def advice_on_ranks() -> str | None:
    """For a process that no launcher started. Loading MPI to find out would take too long."""
    if any(size in os.environ for size, _ in SIZE_AND_RANK_VARIABLES.values()):
        return None
    folders = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if any(shutil.which(name, path=folders) for name in ("mpiexec", "mpirun", "srun")):
        return None
    return (
        "There is no MPI here, so this runs as one process. To use more cores, `pip install mpich` "
        "or load your site's MPI module, and put `mpiexec -n N` before the command."
    )


def join_world(launch: Launch) -> "Intracomm":
    import mpi4py

    started = f"{launch.launcher} started {launch.ranks} ranks"
    mpi4py.rc(initialize=False, finalize=True)
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        if abi := os.environ.get("MPI4PY_MPIABI"):  # mpi4py then does not look in the venv
            raise InputError(
                f"{started}, but the library that MPI4PY_MPIABI={abi} asks for cannot be loaded; "
                "put its folder in LD_LIBRARY_PATH, or unset MPI4PY_MPIABI"
            ) from error
        raise InputError(
            f"{started}, but no MPI library can be loaded; load your site's MPI module, "
            "or `pip install mpich` and use the mpiexec that comes with it"
        ) from error

    library = MPI.get_vendor()[0]
    mismatch = InputError(
        f"{started}, but the MPI library, {library}, does not match it and cannot join them; "
        "use that library's own mpiexec, give srun its --mpi=pmi2 or --mpi=pmix, or choose "
        "the launcher's library with MPI4PY_MPIABI=openmpi or MPI4PY_LIBMPI=/path/to/libmpi.so"
    )
    if launch.launcher == OPEN_MPI and library != "Open MPI":
        raise mismatch  # starting the library would abort, with no word of the cause
    if launch.launcher == SRUN and library == "Open MPI" and "PMIX_RANK" not in os.environ:
        raise mismatch  # likewise: srun offers neither PMI nor PMIx
    if not MPI.Is_initialized():
        MPI.Init_thread(MPI.THREAD_MULTIPLE)
    if MPI.COMM_WORLD.size != launch.ranks:
        raise mismatch
    if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
        raise InputError(
            f"the MPI library, {library}, does not grant MPI_THREAD_MULTIPLE; "
            "turn on its thread support, or load another MPI module"
        )
    if launch.launcher == OPEN_MPI and "FORCE_COLOR" not in os.environ:
        # It gives each rank a terminal even when it writes to a log, which bars would fill.
        os.environ.setdefault("TTY_COMPATIBLE", "0")
    MPI.COMM_WORLD.Barrier()  # after which every rank has its shared memory open
    _unlink_shared_memory()
    return MPI.COMM_WORLD


def _unlink_shared_memory() -> None:
    """Lets this job's shared memory vanish with its ranks, however they end.

    MPICH 5 names it after the job and leaves it behind when killed. A requeued Slurm job has the
    same name, would take up the old contents, and would crash while it starts.
    """
    with suppress(OSError):  # there is no /proc, or another rank was first
        mapped = Path("/proc/self/maps").read_text(errors="replace")
        for name in set(re.findall(r" (/dev/shm/mpich_shm_\w+)$", mapped, re.MULTILINE)):
            Path(name).unlink()
