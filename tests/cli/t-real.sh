#!/usr/bin/env bash
# Matrices that are not part of the project; docs/development.md says what DATA holds.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

dlog_kernel() { # NAME GRID DEVICE
  need_data dlog
  local files=$PL_DATA/dlog/$1
  on_grid "$2" kernel "$files.sparse.bin" --sm "$files.sm" --device "$3" -o "$1.$2.$3"
}

agrees_with_cado_nfs() { # NAME GRID DEVICE
  dlog_kernel "$@"
  same_line "$PL_DATA/dlog/$1.sm" "$1.$2.$3" "$PL_DATA/dlog/$1.kernel.txt"
}

test_p60_on_the_cpu() { agrees_with_cado_nfs p60 1x2 cpu; }
test_p75_on_the_cpu() { agrees_with_cado_nfs p75 1x1 cpu; }

test_p30_p60_and_p75_on_the_gpu() {
  need_gpu
  for name in p30 p60 p75; do
    agrees_with_cado_nfs "$name" 1x1 gpu
    agrees_with_cado_nfs "$name" 2x2 gpu
  done
}

# Two of its columns are equal, so the kernel also holds a useless vector of weight 2.
test_p2dd20_gives_a_dense_vector() {
  dlog_kernel p2dd20 2x1 auto
  [ "$(grep -cvx 0 p2dd20.2x1.auto)" -gt 2000 ]
}

test_public_matrices_have_the_kernel_that_their_rank_implies() {
  need_data public
  local file size rank dimension checked=0
  while IFS=$'\t' read -r file size rank _; do
    dimension=$((${size#*x} - rank))
    exits $((dimension ? 0 : 3)) "$planczos" kernel "$PL_DATA/public/$file" --prime '2^61-1' \
      --count $((dimension + 1)) --block 4
    [ "$(head -n 1 out | wc -w)" -eq "$dimension" ]
    checked=$((checked + 1))
  done < <(tail -n +2 "$PL_DATA/public/SOURCES.tsv")
  [ "$checked" -gt 0 ]
}

run_tests
