#!/usr/bin/env bash
# PL_SOLVES solves, each killed at random moments and resumed on random grids until it is done.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

grids=(1x1 2x1 1x2 2x2 3x1 1x3)
solve=(kernel m.sparse.bin --sm m.sm --left --block 6 --threads 1)

has_loaded_or_ended() { grep -q loaded log || ! kill -0 "$job" 2>/dev/null; }

# Kills a run while it starts, or later; and all of its processes, or just one rank.
run_until_killed() { # OPTION...
  local grid=${grids[RANDOM % ${#grids[@]}]} code=0
  : >log
  TMPDIR=$PWD OMPI_MCA_btl_vader_backing_directory=$PWD setsid "$PL_MPIRUN" --oversubscribe \
    --bind-to none -np $((${grid/x/*})) "$planczos" "${solve[@]}" --grid "$grid" "$@" 2>log &
  job=$!
  ((RANDOM % 5 == 0)) || await has_loaded_or_ended
  sleep "0.$((RANDOM % 6))$((RANDOM % 10))"
  if ((RANDOM % 2)) && grep -q loaded log; then
    pkill -KILL -n -P "$job" || true
  else
    pkill -KILL -s "$job" || true
  fi
  wait "$job" 2>/dev/null || code=$?
  pkill -KILL -s "$job" || true
  lacks log warning
  [ "$code" -eq 0 ] || [ "$code" -eq 137 ] || { cat log && false; }
}

# A solve that ends before it has had to resume does not count.
test_killed_solves_end_with_the_bytes_of_an_undisturbed_one() {
  RANDOM=$PL_SEED
  local wanted=${PL_SOLVES:-2} solves=0 kills=0 resumed
  "$planczos" gen --rows 1500 --weight 40 --bits 256 -o m -q
  for ((seed = 1; solves < wanted; seed++)); do
    [ "$seed" -le $((20 * wanted)) ]
    "$planczos" "${solve[@]}" --seed "$seed" -q -o expected
    rm -rf state x
    for ((resumed = 0; ; kills++)); do
      run_until_killed --seed "$seed" --checkpoint state --checkpoint-every 0.01s -o x
      ! grep -q resuming log || resumed=1
      [ ! -e x ] || break
    done
    cmp x expected
    solves=$((solves + resumed))
  done
  [ -z "${PL_SOLVES:-}" ] || echo "# $solves solves, $kills kills" >&3
}

run_tests 3>&1
