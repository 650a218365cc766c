#!/bin/bash
# Runs a campaign with a rank on each core, and requeues itself until the campaign is done.
#
#   sbatch jobs/slurm_cpu.sh CONFIG [options of stratcal run]
#
#SBATCH --job-name=stratcal
#SBATCH --ntasks=64
#SBATCH --time=12:00:00
# Five minutes before the end, Slurm warns the ranks (not this shell), and stratcal stops.
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --output=stratcal-%j.log
#SBATCH --open-mode=append

# Put stratcal on the path, and name srun's plugin for your MPI (srun --mpi=list). For example:
# module load openmpi
# source "$HOME/stratcal/.venv/bin/activate"
# export SLURM_MPI_TYPE=pmix

printed=$(mktemp) || exit
trap 'rm -f "$printed"' EXIT
# After scancel, let the ranks store their work, and then leave for good.
trap 'exit 143' TERM

# Without --kill-on-bad-exit, the other ranks would wait for one that has crashed.
srun --kill-on-bad-exit=1 stratcal run "$@" | tee "$printed"
status=${PIPESTATUS[0]}

# srun gives the ranks' highest status, so a busy rank that was killed hides the root's 75.
if ((status > 128)) && grep -q '^Stopped, since' "$printed"; then
    status=75
fi
((status == 75)) || exit "$status"

# Jobs too short to finish any work would otherwise come back for ever.
if ((${SLURM_RESTART_COUNT:-0} >= ${MAX_RESTARTS:=100})); then
    echo "Not requeued: MAX_RESTARTS is $MAX_RESTARTS. Submit the job again to resume."
# scancel can reach the ranks before this shell, and a requeue would revive the job.
elif [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) == RUNNING ]]; then
    echo "Requeueing job $SLURM_JOB_ID."
    scontrol requeue "$SLURM_JOB_ID"
fi
exit 75
