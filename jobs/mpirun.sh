#!/bin/bash
# Runs a campaign with no scheduler. Give the same command again to resume.
#
#   nohup jobs/mpirun.sh RANKS CONFIG [options of stratcal run] >> campaign.log 2>&1 &
#
# `kill -USR1` on that process makes it store what has finished and exit with 75.

# Put stratcal, and the mpirun of its MPI library, on the path. For example:
# module load openmpi
# source "$HOME/stratcal/.venv/bin/activate"

if (($# < 2)); then
    echo "usage: $0 RANKS CONFIG [options of stratcal run]" >&2
    exit 2
fi

# For several machines, add --hostfile FILE (Open MPI) or -f FILE (MPICH).
# With exec, a signal to this script reaches mpirun, which passes it to the ranks.
exec mpirun -n "$1" stratcal run "${@:2}" </dev/null
