#!/usr/bin/env bash
# The example programs, as a user runs them.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

PATH=$PL_BUILD/examples:$PATH
programs=(micromag shortest-paths edit-distance trial-division recurrences)

prints() { # OUTPUT COMMAND...
  exits 0 "${@:2}"
  [ "$(cat out)" = "$(printf %b "$1")" ] || { echo "from ${*:2}:" && cat out && false; }
}

refuses() { # MESSAGE COMMAND...
  exits 2 "${@:2}"
  has err "$1"
  [ ! -s out ]
}

graph() { # VERTICES EDGE...
  printf '%s\n' "%%MatrixMarket matrix coordinate ${kind:-integer general}" "$1 $1 $(($# - 1))" "${@:2}" >g.mtx
}

has_mean() { # LINE MX MY MZ WITHIN
  awk -v x="$2" -v y="$3" -v z="$4" -v r="$5" \
    '{ print; exit ($2 - x)^2 + ($3 - y)^2 + ($4 - z)^2 > r^2 || /nan/ || NF != 5 }' <<<"$1"
}

test_what_all_have_in_common() {
  local name
  for name in "${programs[@]}"; do
    exits 0 "$name" --help
    has out "Usage: $name"
    refuses "$name: '--fast' is no option" "$name" --fast
    refuses "'-xy' is no option" "$name" a -xy
    refuses '--device needs a value' "$name" --device
    refuses "--device takes auto, cpu or gpu, not 'tpu'" "$name" --bench --device tpu
    refuses 'not 3; see --help' "$name" a b c
    CUDA_VISIBLE_DEVICES='' exits 4 "$name" --bench --device gpu
    has err 'no GPU to use'
    exits 0 "$name" --bench --device cpu
    has out 'CPU, ms'
  done
}

test_a_full_disk_is_a_failure() {
  exits 4 bash -c 'trial-division 7 >/dev/full'
  has err 'standard output: cannot write'
}

test_trial_division() {
  prints prime trial-division 2
  prints prime trial-division 1000000007
  prints 'composite: 641' trial-division 4294967297
  prints 'composite: 3' trial-division 18446744073709551615
  local n
  for n in 0 1 18446744073709551616 12a 1.5 ''; do
    refuses "N must be a whole number from 2 to 18446744073709551615, not '$n'" trial-division "$n"
  done
  exits 2 trial-division -7
}

test_edit_distance() {
  printf 'kit\0ten' >a
  printf 'sit\0ting' >b
  prints 3 edit-distance a b
  prints 7 edit-distance a /dev/null
  prints 0 edit-distance /dev/null /dev/null
  prints 6 edit-distance <(seq 5000) <(seq 4 5000)
  refuses 'missing: cannot open' edit-distance a missing
  refuses '.: cannot read' edit-distance . b
}

test_recurrences() {
  printf '0 1\r\n# Lucas\n2 1 4\n' >starts
  prints '0 1 1 2 3 5 8\n2 1 3 4 7 11 18' recurrences --starts starts --length 7 --keep all
  prints '0 0 0 1 2 4 7\n0 0 2 3 6 10 17' recurrences --starts starts --length 7 --keep sums
  prints '0\n2' recurrences --starts starts --length 7 --bits 3
  prints '0 1 1 9\n2 1 11 133' recurrences --starts starts --length 4 --keep all --rule nonlinear
  exits 0 recurrences --count 300 --length 5
  [ "$(sort -u out | wc -l)" -eq 300 ]
  refuses '--bits must be a whole number from 1 to 32' recurrences --bits 33
  refuses '--length must be a whole number from 2' recurrences --length 1
  echo 5 >>starts
  refuses 'starts: line 4' recurrences --starts starts
  exits 4 recurrences --count 4000000000 --length 4000000000 --keep all
  has err 'out of memory'
}

test_shortest_paths() {
  graph 4 '1 2 5' '2 3 -2' '1 3 4' '3 4 0' '4 3 0'
  prints '0 5 3 3\ninf 0 -2 -2\ninf inf 0 0\ninf inf 0 0' shortest-paths g.mtx
  prints 'distance: 3\npath: 1 2 3 4' shortest-paths g.mtx --from 1 --to 4
  prints 'distance: 0\npath: 2' shortest-paths g.mtx --from 2 --to 2
  prints 'distance: inf' shortest-paths g.mtx --from 4 --to 1
  refuses '--to must be a whole number from 1 to 4' shortest-paths g.mtx --from 1 --to 5
  refuses '--from and --to go together' shortest-paths g.mtx --from 1
  kind='pattern symmetric' graph 3 '2 1' '3 2'
  prints '0 1 2\n1 0 1\n2 1 0' shortest-paths g.mtx
  graph 3 '1 2 2000000000' '2 3 3000000000'
  prints 'distance: 5000000000\npath: 1 2 3' shortest-paths g.mtx --from 1 --to 3
}

test_graphs_without_an_answer() {
  graph 3 '1 2 1' '2 3 1' '3 1 -3'
  exits 3 shortest-paths g.mtx
  has err 'negative cycle'
  [ ! -s out ]
  graph 3 '1 2 2000000000000000000' '2 3 2000000000000000000'
  refuses overflow shortest-paths g.mtx
  graph 2 '1 2 100000000000000000000'
  refuses 'overflow: the edge from 1 to 2' shortest-paths g.mtx
  kind='real general' graph 2 '1 2 1.5'
  refuses 'g.mtx: line 3' shortest-paths g.mtx
  graph 3000000 '1 2 1'
  exits 4 shortest-paths g.mtx
  has err 'out of memory'
  refuses 'missing: cannot open' shortest-paths missing
}

test_micromag_writes_a_table_and_a_plot() {
  exits 0 micromag --cells 6,3,2 --size 30e-9,15e-9,8e-9 --time 1e-11 --every 4e-12 -o 'a <b>' --plot p.svg
  [ "$(cut -f 1 'a <b>' | xargs)" = '# t (s) 0 4e-12 8e-12 1e-11' ]
  [ "$(grep -c '<polyline' p.svg)" -eq 4 ]
  lacks p.svg nan
}

test_micromag_refuses_what_makes_no_sense() {
  refuses '--cells takes 3 numbers' micromag --cells 4,4
  refuses '--cells takes whole numbers from 1' micromag --cells 4,0,1
  refuses '--cells takes whole numbers from 1' micromag --cells 1e5,1e5,1
  refuses '--size takes lengths' micromag --size 1e-7,-1e-7,1e-9
  refuses 'its sides may differ' micromag --size 500,125,3e-9
  refuses '--alpha must be from 0' micromag --alpha -0.1
  refuses "--ms takes 1 number, not 'nan'" micromag --ms nan
  refuses '--initial must be a direction' micromag --initial 0,0,0
  refuses "--problem takes sp4a or sp4b, not 'sp5'" micromag --problem sp5
  refuses 'name the same file' micromag -o x --plot x
  refuses 'missing/x' micromag -o missing/x
}

# The means are mumax3's, whose approximate tensor moves the last my by 5.2e-3.
standard_problem_4() { # OPTIONS...
  exits 0 micromag --problem sp4a -o table "$@"
  has_mean "$(sed -n 2p table)" 0.96697 0.12527 0 1e-4
  has_mean "$(tail -n 1 table)" -0.98461 0.12604 0.04327 5.5e-3
}

test_standard_problem_4_on_the_cpu() {
  [[ $PL_BUILD != */sanitized ]] || skip 'too slow under the sanitizers'
  standard_problem_4 --device cpu
}

test_standard_problem_4_on_the_gpu() {
  need_gpu
  standard_problem_4 --device gpu
  standard_problem_4 --device gpu --precision single
}

run_tests
