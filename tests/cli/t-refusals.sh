#!/usr/bin/env bash
# Bad usage and bad input: one clear message, before the long work, and nothing lost.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

refused() { # MESSAGE COMMAND...
  exits 2 "${@:2}"
  has err "$1"
  [ "$(grep -cF -- "$1" err)" -eq 1 ]
  lacks err iterations
  [ ! -s out ]
}

test_bad_usage() {
  refused 'no command' "$planczos"
  refused "'kernal' is not a command" "$planczos" kernal
  refused 'kernel needs a MATRIX' "$planczos" kernel
  refused 'solve needs --rhs' "$planczos" solve "${p30[@]}"
  refused 'kernel has no option --rhs' on_ranks 3 kernel "${p30[@]}" --rhs b
  refused '--sm is given twice' "$planczos" kernel "${p30[@]}" --sm other
  refused '--seed needs a value' "$planczos" kernel "${p30[@]}" --seed
  refused '--block takes a number from 1 to 128' "$planczos" kernel "${p30[@]}" --block=129
  refused '--count takes a number' "$planczos" kernel "${p30[@]}" --count -1
  refused '--grid takes KxS' "$planczos" kernel "${p30[@]}" --grid 2
  refused '--device takes' "$planczos" kernel "${p30[@]}" --device tpu
  refused '--checkpoint-every takes a time' "$planczos" kernel "${p30[@]}" --checkpoint-every 30
  refused 'needs --checkpoint' "$planczos" kernel "${p30[@]}" --checkpoint-every 30m
  refused 'plan needs a MATRIX file or --rows' "$planczos" plan
  refused '--bandwidth takes a positive' "$planczos" plan --rows 100 --bandwidth 0
  refused "unexpected argument 'more'" "$planczos" kernel "${p30[@]}" more
}

test_bad_primes() {
  refused 'no prime was given' "$planczos" kernel "${p30[0]}"
  refused "prime '2^67-1': the modulus is not prime" "$planczos" kernel "${p30[0]}" --prime '2^67-1'
  refused "p30.sm: the header's prime" "$planczos" kernel "${p30[@]}" --prime 65537
}

test_bad_grids() {
  refused 'the grid 2x2 does not match the 3 ranks' on_ranks 3 kernel "${p30[@]}" --grid 2x2
  refused 'the block width 3 is not a multiple' on_grid 2x1 kernel "${p30[@]}" --block 3
}

test_bad_files_leave_the_old_result() {
  echo old >x
  refused 'missing.mtx: cannot open' "$planczos" kernel missing.mtx --prime 65537 -o x
  head -c 70001 "${p30[0]}" >cut.bin
  refused 'cut.bin: row ' on_grid 2x2 kernel cut.bin "${p30[@]:1}" -o x
  head -n 100 "${p30[2]}" >cut.sm
  refused 'cut.sm: line 100: the file ends' on_grid 1x2 kernel "${p30[0]}" --sm cut.sm -o x
  refused 'cut.sm: line 100: the file ends' "$planczos" info "${p30[0]}" --sm cut.sm
  seq 5 >b.txt
  refused 'b.txt: 5 rows, but the system has 374' "$planczos" solve "${p30[@]}" --rhs b.txt -o x
  refused 'b.txt: 5 rows, but the system has 371' "$planczos" verify "${p30[@]}" --solution b.txt
  [ "$(cat x)" = old ]
}

test_bad_outputs() {
  refused 'nowhere/x: cannot write' on_ranks 2 kernel "${p30[@]}" -o nowhere/x
  refused 'nowhere/r: cannot write' "$planczos" kernel "${p30[@]}" --report nowhere/r
  refused 'nowhere/m.sparse.bin: cannot write' "$planczos" gen --rows 20 -o nowhere/m
  cp "${p30[2]}" own.sm
  refused 'would overwrite own.sm' "$planczos" kernel "${p30[0]}" --sm own.sm -o ./own.sm
  cmp own.sm "${p30[2]}"
}

test_a_write_that_fails_is_exit_4_and_the_result_is_rescued() {
  exits 4 "$planczos" kernel "${p30[@]}" -o /dev/full
  has err '/dev/full: cannot write: No space left'
  has err 'the result is in ./planczos-result-'
  "$planczos" verify "${p30[@]}" --solution planczos-result-*
}

run_tests
