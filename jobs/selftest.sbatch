#!/usr/bin/env bash
# Checks every GPU of one node against GMP:
#
#   sbatch --nodelist=NODE jobs/selftest.sbatch
#
# PLANCZOS is the command (default: planczos), and SLURM_MPI_TYPE srun's --mpi (default: pmix).
#SBATCH --job-name=planczos-selftest
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:15:00
[[ " $* " == *" --device"[\ =]* ]] || set -- "$@" --device gpu
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${PLANCZOS:-planczos}" selftest "$@"
