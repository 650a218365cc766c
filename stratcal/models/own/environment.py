"""The environment for a program that must not take itself for a rank of this job."""

import re
from collections.abc import Mapping
from fnmatch import translate

# What launchers set. The rest under their prefixes, such as OMPI_MCA_btl, is the user's tuning.
SET_BY_LAUNCHERS = {
    "PMI and PMIx": "PMI_* PMIX_*",
    "MPICH": "HYDI_* MPI_LOCALNRANKS MPI_LOCALRANKID MPI*_INTERFACE_HOSTNAME",
    "Intel MPI": """
        I_MPI_INFO_* I_MPI_PIN_INFO I_MPI_PIN_MAPPING I_MPI_PIN_MAP I_MPI_PIN_MAP_SIZE
        I_MPI_PIN_UNIT I_MPI_PIN_DOM I_MPI_HYDRA_UUID I_MPI_MPIRUN I_MPI_PM I_MPI_RANK_CMD
        I_MPI_CMD I_MPI_PERHOST I_MPI_PMI I_MPI_PMI_LIBRARY""",
    "Open MPI": """
        OMPI_COMM_WORLD_* OMPI_UNIVERSE_SIZE OMPI_APP_CTX_NUM_PROCS OMPI_NUM_APP_CTX OMPI_ARGV
        OMPI_COMMAND OMPI_FILE_LOCATION OMPI_FIRST_RANKS OMPI_WORLD_* OMPI_PARENT_PORT
        OMPI_MCA_ess OMPI_MCA_ess_* OMPI_MCA_orte_* OMPI_MCA_pmix OMPI_MCA_initial_wdir
        OMPI_MCA_mpi_oversubscribe OMPI_MCA_num_procs OMPI_MCA_cpu_type OMPI_MCA_*_RUNTIME_QUERY_*
        OPAL_USER_PARAMS_GIVEN PRTE_LAUNCHED PRTE_MCA_ess PRTE_MCA_ess_* PRTE_MCA_prte_hnp_uri""",
    "Slurm": """
        SLURM_STEP* SLURM_PMI* SLURM_SRUN_COMM_* SLURM_PROCID SLURM_LOCALID SLURM_NODEID
        SLURM_GTIDS SLURM_TASK_PID SLURM_LAUNCH_NODE_IPADDR SLURM_CPU_BIND* SLURM_MEM_BIND*""",
    "Cray": "PALS_* ALPS_APP_* ALPS_LLI_*",
    "MVAPICH": """
        MV2_COMM_WORLD_* MVP_COMM_WORLD_* MV2_NUM_NODES_IN_JOB MV2_NODE_ID MPISPAWN_*
        MPIRUN_RANK MPIRUN_NPROCS MPIRUN_ID MPIRUN_HOST MPIRUN_PORT MPIRUN_RSH_LAUNCH""",
}
SET_BY_USERS = """
    PMIX_MCA_* PMIX_INSTALL_PREFIX PMIX_ROOT PMIX_HOME PMIX_DIR OMPI_MCA_orte_rsh_agent
    OMPI_MCA_orte_execute_quiet OMPI_MCA_orte_base_help_aggregate"""


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())))


_DROPPED, _KEPT = _any_of(" ".join(SET_BY_LAUNCHERS.values())), _any_of(SET_BY_USERS)


def without_launcher(environ: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in environ.items()
        if not _DROPPED.match(name) or _KEPT.match(name)
    }
