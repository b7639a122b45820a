#!/usr/bin/env bash
# Stopping and resuming, and all that can go wrong with the folder.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

folder=$'it\'s "my" state/run 1'
kernel=(kernel "${p30[@]}" --checkpoint "$folder")

stop_after() { # ITERATIONS OPTION...
  exits 75 "$planczos" "${kernel[@]}" --max-iterations "$@"
}

finishes_as_if_undisturbed() { # OPTION...
  exits 0 "$planczos" "${kernel[@]}" -o x "$@"
  "$planczos" kernel "${p30[@]}" -q | cmp - x
}

fingerprint() { (cd "$folder" && sha256sum -- *); }

flip_byte() { # FILE OFFSET
  local byte
  byte=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_the_file_is_the_same_for_every_grid_and_device() {
  stop_after 9 --block 6 --device cpu
  for grid in 2x2 1x3 3x1; do
    exits 75 on_grid "$grid" kernel "${p30[@]}" --checkpoint "$grid" --max-iterations 9 --block 6
    cmp "$grid/checkpoint-000001.plz" "$folder/checkpoint-000001.plz"
  done
}

test_the_seed_and_the_block_default_to_the_checkpoints() {
  local left=(kernel "${p30[@]}" --left --count 2)
  exits 75 on_grid 2x2 "${left[@]}" --checkpoint state --seed 5 --block 2 --max-iterations 20
  exits 2 on_grid 3x1 "${left[@]}" --checkpoint state
  has err "block width 2 is not a multiple"
  exits 0 on_ranks 3 "${left[@]}" --checkpoint state -o x --report report
  has err 'resuming at iteration 20'
  has report '"seed": 5,'
  has report '"grid": "1x3",'
  "$planczos" "${left[@]}" --seed 5 -q | cmp - x
}

# Every version must finish these. Each was left by --max-iterations 40 --block 2 --seed 3 --left.
test_stored_checkpoints_of_every_format_version() {
  for stored in "$PL_ROOT"/tests/cli/checkpoints/*/; do
    cp -r "$stored" state
    exits 0 "$planczos" kernel "${p30[@]}" --left --checkpoint state --report report
    has err 'resuming at iteration 40'
    has report '"rollbacks": 0,'
    cmp out "$PL_ROOT/tests/cli/checkpoints/result.txt"
    rm -r state
  done
}

test_two_checkpoints_are_kept() {
  stop_after 5 --checkpoint-every 0s
  [ "$(find "$folder" -type f | wc -l)" -eq 2 ]
  [ "$(grep -c 'saved iteration' err)" -eq 6 ]
}

test_a_damaged_checkpoint_gives_way_to_the_previous() {
  stop_after 3
  stop_after 4
  local newest=$folder/checkpoint-000002.plz
  cp "$newest" whole
  for damage in 0 9 17 25 100 311 312 5000 $(($(wc -c <whole) - 1)) cut empty; do
    rm -f "$folder"/checkpoint-00000[3-9].plz
    cp whole "$newest"
    case $damage in
      cut) truncate -s -1 "$newest" ;;
      empty) truncate -s 0 "$newest" ;;
      *) flip_byte "$newest" "$damage" ;;
    esac
    finishes_as_if_undisturbed
    has err 'checkpoint-000002.plz is damaged'
    has err 'resuming at iteration 3 '
    [ -e "$folder/checkpoint-000001.plz" ]
  done
}

refused_untouched() { # MESSAGE ARGUMENTS...
  local before
  before=$(fingerprint)
  exits 2 "$planczos" "${@:2}" --checkpoint "$folder"
  has err "$1"
  [ "$(fingerprint)" = "$before" ]
}

test_a_folder_with_nothing_whole_is_refused() {
  stop_after 3
  flip_byte "$folder/checkpoint-000001.plz" 1000
  refused_untouched 'every checkpoint there is damaged' kernel "${p30[@]}"
}

test_another_problem_is_refused() {
  stop_after 3 --seed 4 --block 2
  cp "${p30[0]}" other.bin
  flip_byte other.bin 8
  sed '9s/.*/7/' "${p30[2]}" >other.sm
  seq 374 >b
  refused_untouched 'other entries' kernel other.bin "${p30[@]:1}"
  refused_untouched 'other entries' kernel "${p30[0]}" --sm other.sm
  refused_untouched 'another prime' kernel "${p30[0]}" --prime '2^61-1'
  refused_untouched 'the other side' kernel "${p30[@]}" --left
  refused_untouched 'another number of vectors' kernel "${p30[@]}" --count 2
  refused_untouched 'another seed' kernel "${p30[@]}" --seed 0
  refused_untouched 'another block' kernel "${p30[@]}" --block 4
  refused_untouched 'for a kernel' solve "${p30[@]}" --rhs b
  rm -r "$folder"
  exits 75 "$planczos" solve "${p30[@]}" --rhs b --checkpoint "$folder" --max-iterations 1
  seq 2 375 >b
  refused_untouched 'other right-hand sides' solve "${p30[@]}" --rhs b
}

test_a_folder_that_cannot_be_made_is_refused() {
  touch file
  exits 2 "$planczos" kernel "${p30[@]}" --checkpoint file/state
  has err 'file/state: cannot write checkpoints'
}

test_a_full_disk_costs_only_the_new_checkpoints() {
  stop_after 3 --block 8
  local before
  before=$(fingerprint)
  (
    ulimit -f 60
    exits 4 "$planczos" "${kernel[@]}" --max-iterations 1
    has err 'the state could not be saved'
    finishes_as_if_undisturbed --checkpoint-every 0s
  )
  has err 'warning: no checkpoint was saved'
  [ "$(fingerprint)" = "$before" ]
}

test_a_finished_solve_is_kept() {
  exits 4 "$planczos" "${kernel[@]}" -o /dev/full
  finishes_as_if_undisturbed --report report
  has report '"iterations": 0,'
}

# Starts a solve that takes far longer than a test, in the background, and waits until it iterates.
start_long_solve() { # LAUNCHER...
  [ -e m.sm ] || "$planczos" gen --rows 60000 --weight 10 --bits 1024 -o m -q
  rm -rf log state
  "$@" kernel m.sparse.bin --sm m.sm --threads 1 --checkpoint state 2>log >/dev/null </dev/null &
  job=$!
  trap 'pkill -KILL -P "$job"; kill -KILL "$job"' EXIT
  await grep -q loaded log
}

saves_and_exits_75() {
  exits 75 wait "$job"
  trap - EXIT
  [ "$(grep -c 'stopped after .*the same command resumes' log)" -eq 1 ]
  [ -e state/checkpoint-000001.plz ]
}

test_a_signal_to_any_rank_stops_all() {
  for signal in TERM INT USR1; do
    start_long_solve "$PL_MPIRUN" --oversubscribe --bind-to none -np 3 "$planczos"
    kill "-$signal" "$(pgrep -P "$job" | shuf -n 1)"
    saves_and_exits_75
  done
}

test_the_mpirun_script_turns_a_term_into_a_save() {
  start_long_solve env MPIRUN="$PL_MPIRUN" "$PL_ROOT/jobs/mpirun.sh" --oversubscribe -np 2 "$planczos"
  kill -TERM "$job"
  saves_and_exits_75
}

test_a_folder_in_use_is_refused() {
  start_long_solve "$planczos"
  exits 2 "$planczos" kernel m.sparse.bin --sm m.sm --checkpoint state
  has err 'another run is using this folder'
  kill -INT "$job"
  saves_and_exits_75
}

run_tests
