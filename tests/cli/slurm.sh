#!/usr/bin/env bash
# The job scripts under a real SLURM, which runs from a temporary folder on this machine's loopback.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

stop_slurm() {
  scancel --me --signal=KILL --full 2>/dev/null || true
  kill "${daemons[@]}"
  wait
}

# A requeued job waits until its old credential has expired, which takes 120 s by default.
start_slurm() {
  [ "$(id -u)" -eq 0 ] || skip "SLURM's daemons need root"
  local home=$scratch/slurm$RANDOM port=$((20000 + RANDOM % 5000 * 2))
  mkdir -p "$home"/{state,spool}
  head -c 1024 /dev/urandom >"$home/key"
  chmod 600 "$home/key"
  export SLURM_CONF=$home/slurm.conf PLANCZOS=$planczos
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$home/munge,cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
CONF
  munged -F -f --key-file="$home/key" --socket="$home/munge" --pid-file="$home/munged.pid" \
    --seed-file="$home/seed" &>"$home/munged.log" &
  daemons=($!)
  trap stop_slurm EXIT
  await test -S "$home/munge"
  slurmctld -D &>"$home/slurmctld.log" &
  daemons+=($!)
  slurmd -D -N node &>"$home/slurmd.log" &
  daemons+=($!)
  await prints idle sinfo -h -o %t
}

prints() { [ "$("${@:2}" 2>/dev/null)" = "$1" ]; } # TEXT COMMAND...
job_is() { prints "$1" squeue -h -t all -j "$job" -o %T; }
has_loaded() { [ "$(grep -cs loaded log)" = "$1" ]; }

submit() { # SCRIPT ARGUMENTS...
  job=$(sbatch --parsable --nodes=1 --ntasks-per-node=2 --cpus-per-task=1 --output=log "$@")
}

# This cluster has no GPUs.
without_gpus() { sed '/^#SBATCH --gpus/d' "$PL_ROOT/jobs/$1" >"$1" && echo "$1"; }

prefix=$'it\'s a "matrix"'
system=("$prefix.sparse.bin" --sm "$prefix.sm")
solve=(kernel "${system[@]}" --checkpoint "$prefix state" -o "$prefix.txt")

signalled_job_requeues_and_finishes() { # SCRIPT OPTION...
  "$planczos" gen --rows 5000 --weight 100 -o "$prefix" -q
  submit "$1" "${solve[@]}" "${@:2}"
  await has_loaded 1
  scancel --signal=USR1 "$job"
  await job_is PENDING
  has log 'the same command resumes'
  await job_is COMPLETED
  has log 'resuming at iteration'
  "$planczos" verify "${system[@]}" --solution "$prefix.txt"
}

test_the_cpu_script_requeues_until_it_is_done() {
  start_slurm
  signalled_job_requeues_and_finishes "$PL_ROOT/jobs/solve-cpu.sbatch"
}

test_the_gpu_scripts_with_any_device() {
  start_slurm
  signalled_job_requeues_and_finishes "$(without_gpus solve-gpu.sbatch)" --device auto
  submit "$(without_gpus selftest.sbatch)" --device cpu
  await job_is COMPLETED
  has log 'checks ok, 0 wrong'
}

test_a_cancelled_job_saves_and_stays_cancelled() {
  start_slurm
  "$planczos" gen --rows 50000 --weight 10 -o "$prefix" -q
  submit "$PL_ROOT/jobs/solve-cpu.sbatch" "${solve[@]}"
  await has_loaded 1
  scancel "$job"
  await job_is CANCELLED
  has log 'saved iteration'
}

run_tests
