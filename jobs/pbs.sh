#!/bin/bash
# Runs a campaign under OpenPBS or PBS Professional, and submits itself again until it is done.
#
#   CONFIG=basin.toml ARGS="--out 'runs/first try'" qsub jobs/pbs.sh
#
# ARGS holds options of stratcal run, quoted as for a shell. Ask for resources here, since the
# next job does not inherit the options of qsub.
#
#PBS -N stratcal
#PBS -l select=2:ncpus=32:mpiprocs=32
#PBS -l walltime=12:00:00
#PBS -j oe
#PBS -V

# PBS gives no warning, so keep this some minutes short of the walltime.
time_limit=11:50:00

# Put stratcal, and the mpiexec of its MPI library, on the path. For example:
# module load openmpi
# source "$HOME/stratcal/.venv/bin/activate"

cd "$PBS_O_WORKDIR" || exit
eval "set -- $ARGS" || exit 2
# After qdel, let the ranks store their work, and then leave for good.
trap 'exit 143' TERM

ranks=$(wc -l <"$PBS_NODEFILE")
mpiexec -n "$ranks" stratcal run "${CONFIG:?name a TOML file}" --time-limit "$time_limit" "$@"
status=$?
((status == 75)) || exit "$status"

# Jobs too short to finish any work would otherwise come back for ever.
if ((${RESTARTS:=0} >= ${MAX_RESTARTS:=100})); then
    echo "Not submitted again: MAX_RESTARTS is $MAX_RESTARTS. Submit the job to resume."
else
    # $0 is the copy of this script that PBS keeps while the job runs.
    RESTARTS=$((RESTARTS + 1)) qsub -W "depend=afterany:$PBS_JOBID" "$0" || exit
fi
exit 75
