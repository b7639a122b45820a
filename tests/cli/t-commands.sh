#!/usr/bin/env bash
# The commands, used as intended.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

test_help_and_version() {
  exits 0 "$planczos" --help
  has out 'Examples:'
  exits 0 "$planczos" gen --help
  has out 'planczos gen --rows'
  lacks out --rhs
  exits 0 on_ranks 2 --version
  [ "$(grep -c '^planczos [0-9]' out)" -eq 1 ]
}

test_p30_gives_the_vector_that_cado_nfs_found() {
  exits 0 "$planczos" kernel "${p30[@]}"
  has err 'using the'
  same_line "${p30[2]}" out "$PL_ROOT/examples/p30/p30.kernel.txt"
  [ "$(head -n 1 out)" = 1 ]
}

grids_write_the_same_bytes() { # DEVICE
  "$planczos" kernel "${p30[@]}" --left --count 3 --seed 7 --device cpu -o expected
  for grid in 1x1 2x1 1x2 2x2 3x1 1x3; do
    on_grid "$grid" kernel "${p30[@]}" --left --count 3 --seed 7 --device "$1" -o found
    cmp expected found
    rm found
  done
}

test_every_grid_writes_the_same_bytes_on_the_cpu() { grids_write_the_same_bytes cpu; }
test_every_grid_writes_the_same_bytes_on_the_gpu() { need_gpu && grids_write_the_same_bytes gpu; }

test_selftest_on_the_cpu_with_each_instruction_set() {
  for level in plain avx2 avx512 all; do
    PLANCZOS_CPU=$level exits 0 "$planczos" selftest --device cpu
    has out 'checks ok, 0 wrong'
  done
}

test_bench_checks_and_reports_every_suite() {
  for name in sparse/nfs-20k/iteration/256 dense/update/winograd/512/48x48 dense/lu/ solve/nfs-2k; do
    exits 0 "$planczos" bench --small --only "$name" --report report
    has out "$name"
    has report "{\"name\": \"$name"
  done
  exits 2 "$planczos" bench --only nothing
}

test_selftest_on_the_gpu() {
  need_gpu
  exits 0 on_ranks 2 selftest --device gpu
  has out 'checks ok, 0 wrong'
}

test_a_missing_gpu_is_an_error_only_when_asked_for() {
  export CUDA_VISIBLE_DEVICES=
  exits 4 "$planczos" kernel "${p30[@]}" --device gpu
  has err 'no GPU to use'
  exits 0 "$planczos" kernel "${p30[@]}" --device auto
  has err 'using the CPU'
}

test_solve_and_verify() {
  printf '2 2 M\n1 1 2\n2 1 1\n2 2 3\n0 0 0\n' >a.sms
  printf '2 4\n7 -1\n' >b.txt
  local system=(a.sms --prime '2^61-1' --rhs b.txt)
  exits 0 "$planczos" solve "${system[@]}" --quiet
  [ ! -s err ]
  printf '1 2\n2 2305843009213693950\n' | cmp - out
  mv out x.txt
  exits 0 "$planczos" verify "${system[@]}" --solution x.txt
  exits 1 "$planczos" verify "${system[@]}" --solution x.txt --left
  exits 1 on_ranks 2 verify "${system[@]}" --solution b.txt
  has err 'vector 1 does not satisfy equation 1'
}

test_verify_rejects_a_changed_and_a_zero_kernel_vector() {
  local vector=$PL_ROOT/examples/p30/p30.kernel.txt
  exits 0 "$planczos" verify "${p30[@]}" --solution "$vector"
  sed '$s/.*/5/' "$vector" >changed
  exits 1 "$planczos" verify "${p30[@]}" --solution changed
  sed 's/.*/0/' "$vector" >zero
  exits 1 "$planczos" verify "${p30[@]}" --solution zero
  has err 'vector 1 is zero'
}

test_negative_answers() {
  printf '2 1 M\n1 1 1\n2 1 1\n0 0 0\n' >a.sms
  printf '1\n2\n' >b.txt
  exits 3 "$planczos" kernel a.sms --prime 1000003 -o x
  has err 'the kernel is {0}'
  exits 3 on_ranks 3 solve a.sms --prime 1000003 --rhs b.txt -o x
  [ "$(grep -c inconsistent err)" -eq 1 ]
  [ ! -e x ]
  exits 0 "$planczos" kernel a.sms --prime 1000003 --left --count 2 --quiet
  has err 'the kernel has dimension 1'
}

test_gen_plants_the_vector_that_kernel_finds() {
  "$planczos" gen --rows 200 --weight 20 --bits 700 --seed 3 -o 'a b'
  "$planczos" kernel 'a b.sparse.bin' --sm 'a b.sm' -o x
  same_line 'a b.sm' x 'a b.kernel.txt'
  on_ranks 2 gen --rows 200 --weight 20 --bits 700 --seed 3 -o again
  cmp 'a b.sparse.bin' again.sparse.bin
  exits 0 "$planczos" info again.sparse.bin --sm again.sm
  has out 'prime bits: 700'
}

test_info() {
  exits 0 "$planczos" info "${p30[@]}"
  for line in 'rows: 374' 'columns: 370' 'dense columns: 1' 'nonzeros: 16873' 'prime bits: 98'; do
    grep -qx "$line" out
  done
}

test_max_iterations_and_the_report() {
  local name=$'a"b\\c\td\xff.bin'
  cp "${p30[0]}" "$name"
  exits 75 on_grid 1x2 kernel "$name" "${p30[@]:1}" --max-iterations 5 -o x --report report
  [ ! -e x ]
  has report '"matrix": "a\"b\\c\u0009d\ufffd.bin",'
  for field in '"exit_code": 75,' '"iterations": 5,' '"grid": "1x2",' '"nonzeros": 16873,'; do
    has report "$field"
  done
}

field() { sed -n "s/^  \"$2\": \"\?\([^\",]*\).*/\1/p" "$1"; } # REPORT KEY

within_a_twentieth() { (($1 > 0 && 20 * $1 >= 19 * $2 && 19 * $1 <= 20 * $2)); }

test_plan_names_the_grid_traffic_and_checkpoint_of_the_solve() {
  exits 0 on_ranks 4 plan "${p30[@]}" --device cpu --report plan
  has out 'warning time'
  on_ranks 4 kernel "${p30[@]}" --device cpu --checkpoint state --report solve -o x
  for key in grid block; do [ "$(field plan $key)" = "$(field solve $key)" ]; done
  local sent planned size
  sent=$(printf %.0f "$(field plan sent_bytes_per_iteration)")
  planned=$(printf %.0f "$(field plan checkpoint_bytes)")
  size=$(wc -c <state/checkpoint-000001.plz)
  within_a_twentieth "$sent" "$(field solve sent_bytes_per_iteration)"
  within_a_twentieth "$planned" "$size"
}

test_plan_for_a_record_needs_strips() {
  local record=(plan --rows 36000000 --weight 250 --bits 795 --device gpu --report plan)
  CUDA_VISIBLE_DEVICES='' exits 0 "$planczos" "${record[@]}" --ranks 64
  has plan '"fits": true'
  grep -q '^64x1 .*does not fit' out
  CUDA_VISIBLE_DEVICES='' exits 0 "$planczos" "${record[@]}" --ranks 1
  has plan '"fits": false'
}

test_a_run_that_cannot_fit_says_so_at_once() {
  printf '%%%%MatrixMarket matrix coordinate integer general\n9999 9999 %s\n' 9000000000000 >a.mtx
  truncate -s 1T a.mtx
  exits 4 "$planczos" kernel a.mtx --prime 65537
  grep -q 'out of memory: on the grid 1x1 .*; --grid [0-9]*x[0-9]* --block [0-9]* would fit' err
}

test_binding_that_wastes_cores_draws_a_warning() {
  [ "$(nproc)" -gt 1 ] || skip "a single core"
  local bound=(taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" "$planczos" kernel "${p30[@]}")
  exits 0 "${bound[@]}" --device cpu
  has err '1 thread a rank'
  has err 'pass --bind-to none'
  exits 0 "${bound[@]}" --threads 2 --max-iterations 1000
  has err '2 threads share the 1 core'
}

run_tests
