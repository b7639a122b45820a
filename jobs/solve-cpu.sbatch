#!/usr/bin/env bash
# A solve on CPUs that saves its state before the time limit, and requeues itself until it is done:
#
#   sbatch jobs/solve-cpu.sbatch kernel m.sparse.bin --sm m.sm --checkpoint state -o x.txt
#
# Options given to sbatch override those below. 'planczos plan' gives the time for --signal.
# PLANCZOS is the command (default: planczos), and SLURM_MPI_TYPE srun's --mpi (default: pmix).
#SBATCH --job-name=planczos
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=24:00:00
#SBATCH --signal=USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

[[ " $* " == *" --checkpoint"[\ =]* ]] || { echo "give planczos --checkpoint DIR" >&2 && exit 2; }
[[ " $* " == *" --device"[\ =]* ]] || set -- "$@" --device cpu

# scancel and preemption send TERM to this shell too. It waits for the ranks to save, and leaves any
# requeueing to SLURM.
ended=
trap 'ended=yes' TERM INT
code=0
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
  "${PLANCZOS:-planczos}" "$@" || code=$?
if [ "$code" -eq 75 ] && [ -z "$ended" ]; then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$code"
