# shellcheck shell=bash
# For the shell tests. Each defines functions named test_*, then calls run_tests. A test runs in an
# empty folder of its own, and fails at its first failing command.

planczos=$PL_BUILD/planczos
# shellcheck disable=SC2034  # the tests use it
p30=("$PL_ROOT/examples/p30/p30.sparse.bin" --sm "$PL_ROOT/examples/p30/p30.sm")
readonly skip_status=77

on_ranks() { # COUNT ARGUMENTS...
  "$PL_MPIRUN" --oversubscribe --bind-to none -np "$1" "$planczos" "${@:2}"
}

on_grid() { # KxS ARGUMENTS...
  on_ranks $((${1/x/*})) "${@:2}" --grid "$1"
}

# Runs a command into the files "out" and "err", and checks its exit code.
exits() { # CODE COMMAND...
  local code=0
  "${@:2}" >out 2>err </dev/null || code=$?
  [ "$code" -eq "$1" ] || { echo "exit code $code, not $1: ${*:2}" && cat err && false; }
}

has() { # FILE TEXT
  grep -qF -- "$2" "$1" || { echo "no '$2' in $1:" && cat "$1" && false; }
}

lacks() { # FILE TEXT
  ! grep -F -- "$2" "$1"
}

# Repeats a command until it succeeds, for two minutes at most.
await() {
  local deadline=$((SECONDS + 120))
  until "$@" 2>/dev/null; do
    [ "$SECONDS" -lt "$deadline" ] || { echo "still not true: $*" && tail -n 20 log && return 1; }
    sleep 0.02
  done
}

same_line() { # SM_FILE VECTOR_FILE VECTOR_FILE
  "$PL_BUILD/tests/equal_up_to_scale" "$(head -n 1 "$1" | cut -d ' ' -f 3)" "$2" "$3"
}

skip() {
  echo "$1"
  exit "$skip_status"
}

need_gpu() { [ "$PL_GPU" = yes ] || skip "no GPU"; }

need_data() { [ -d "$PL_DATA/$1" ] || skip "no $1 matrices; set DATA"; }

run_tests() {
  local name log code
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  for name in $(compgen -A function test_); do
    mkdir "$scratch/$name"
    log=$(
      exec 2>&1
      set -eE
      trap 'echo "failed at line $LINENO: $BASH_COMMAND"' ERR
      cd "$scratch/$name"
      "$name"
    )
    code=$?
    if [ "$code" -eq 0 ]; then
      echo "ok - ${name#test_}"
    elif [ "$code" -eq "$skip_status" ]; then
      echo "ok - ${name#test_} # SKIP ${log##*$'\n'}"
    else
      echo "not ok - ${name#test_}"
      echo "# ${log//$'\n'/$'\n'# }"
    fi
  done
}
