#!/usr/bin/env bash
# mpirun, with its arguments, such that Ctrl-C and SIGTERM make planczos save and exit with 75:
#
#   jobs/mpirun.sh --hostfile jobs/hostfile planczos kernel m.sparse.bin --checkpoint state ...
#
# On either signal mpirun itself would kill the ranks, even while they save. USR1 it passes on.
set -u

[[ " $* " == *-bind-to\ * ]] || set -- --bind-to none "$@"

stop=
trap 'stop=yes' TERM INT USR1
set -m # a process group of its own keeps the terminal's signals from it
"${MPIRUN:-mpirun}" "$@" </dev/null &
launcher=$!
set +m

# USR1 would kill an mpirun, or a rank, that is still starting.
readonly starting_seconds=5
while kill -0 "$launcher" 2>/dev/null; do
  if [ -n "$stop" ] && [ "$SECONDS" -ge "$starting_seconds" ]; then
    stop=
    kill -USR1 "$launcher"
  fi
  sleep 0.1
done
wait "$launcher"
