#!/usr/bin/env bash
# Files as users have them, and what the commands say of them.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

market='%%MatrixMarket matrix coordinate integer general'

test_gzip_gives_the_same_bytes_and_the_same_checkpoint() {
  "$planczos" kernel "${p30[@]}" -o expected
  gzip <"${p30[0]}" >m.sparse.bin.gz
  { head -n 100 "${p30[2]}" | gzip && tail -n +101 "${p30[2]}" | gzip; } >unnamed
  exits 75 "$planczos" kernel "${p30[@]}" --block 2 --checkpoint state --max-iterations 3
  exits 0 on_grid 1x3 kernel m.sparse.bin.gz --sm unnamed --checkpoint state -o found
  has err resuming
  cmp expected found
  head -c 1500 /dev/zero | gzip >m.sparse.cw.bin.gz
  exits 0 "$planczos" info m.sparse.bin.gz
  has out 'empty columns: 5'
}

test_damaged_and_foreign_compression() {
  gzip <"${p30[0]}" >whole
  head -c -3 whole >short
  exits 2 "$planczos" kernel short --prime 65537
  has err 'short: the gzip data ends early'
  { head -c -8 whole && printf 'crc!' && tail -c 4 whole; } >changed
  exits 2 "$planczos" kernel changed --prime 65537
  has err 'changed: the gzip data is damaged'
  printf '\xfd7zXZ\0' >packed
  exits 2 "$planczos" info packed
  has err 'compressed with xz'
}

test_results_as_matrix_market() {
  "$planczos" kernel "${p30[@]}" --left --count 2 -o x.txt
  "$planczos" kernel "${p30[@]}" --left --count 2 -o x.mtx
  { echo '%%MatrixMarket matrix array integer general' && echo 374 2; } >expected
  for column in 1 2; do cut -d ' ' -f $column x.txt >>expected; done
  cmp expected x.mtx
}

test_a_certificate_says_which_sides_have_no_solution() {
  printf '3 1 M\n1 1 1\n2 1 1\n3 1 2\n0 0 0\n' >a.sms
  printf '1 1 1 0 0 0\n2 1 1 1 0 1\n2 2 0 0 1 1\n' >b.txt
  for prime in 3 '2^127-1'; do
    local system=(a.sms --prime "$prime" --rhs b.txt)
    exits 3 on_ranks 2 solve "${system[@]}" --certificate u -o x
    has err 'right-hand sides 1, 3 to 6 have no solution'
    [ ! -e x ]
    exits 0 "$planczos" verify "${system[@]}" --certificate u
    has out 'ok: right-hand sides 1, 3 to 6 have no solution'
  done
  [ "$(wc -w <u)" -eq 3 ]

  echo '(1, -1, 0)' >u
  exits 0 "$planczos" verify "${system[@]}" --certificate u
  has out 'ok: right-hand sides 1, 4, 6 have'
  echo '(1, 1, 0)' >u
  exits 1 "$planczos" verify "${system[@]}" --certificate u
  has err 'does not cancel unknown 1'
  echo '(0, 0, 0)' >u
  exits 1 "$planczos" verify "${system[@]}" --certificate u
  has err 'proves nothing'
  exits 2 "$planczos" solve "${system[@]}" --certificate b.txt
  has err 'would overwrite'
  exits 4 "$planczos" solve "${system[@]}" --certificate /dev/full
  "$planczos" verify "${system[@]}" --certificate planczos-result-*
}

twin_columns() { # the identity of size 30, with column 31 equal to column 7
  echo "$market" && echo 30 31 32 && seq 30 | sed 's/.*/& & 1/' && printf '7 31 3\n7 31 -2\n'
}

test_a_light_kernel_vector_draws_a_warning() {
  twin_columns >a.mtx
  exits 0 "$planczos" kernel a.mtx --prime 65537 -q
  has err 'warning: kernel vector 1 has weight 2, in columns 7, 31'
  exits 0 "$planczos" kernel "${p30[@]}" -q
  [ ! -s err ]
}

test_info_finds_repeated_columns_and_plots() {
  local name=$'<a&b>\x01\xff.mtx'
  twin_columns >"$name"
  exits 0 "$planczos" info "$name" --plot a.svg
  has out 'repeated columns: 1'
  has out 'column 31 equals column 7'
  has a.svg '>&#60;a&#38;b&#62;&#xfffd;&#xfffd;.mtx<'
  has a.svg '<path d="M30 6h1v1H30z"'
  [ "$(grep -c 'z" opacity' a.svg)" -eq 31 ]
  exits 0 "$planczos" info "${p30[@]}"
  has out 'repeated columns: 0'
  exits 2 "$planczos" info "$name" --plot "$name"
}

test_sizes_past_the_limits_or_the_machine() {
  printf '%s\n4294967296 1 0\n' "$market" >a.mtx
  exits 2 "$planczos" info a.mtx
  has err 'line 2: the number of rows 4294967296 is out of range'
  printf '%s\n4294967295 4294967295 1\n1 1 1\n' "$market" >a.mtx
  printf '%s\n4294967295 1 1\n1 1 1\n' "$market" >b.mtx
  for command in info kernel 'solve --rhs b.mtx' 'verify --solution b.mtx'; do
    # shellcheck disable=SC2086  # several words
    exits 4 "$planczos" $command a.mtx --prime '2^1024-105'
    has err 'out of memory'
  done
  printf '%s\n9 9 1\n1 1 ' "$market" >a.mtx
  truncate -s 1T a.mtx
  exits 2 "$planczos" info a.mtx
  has err 'line 3: binary data'
}

run_tests
