#!/usr/bin/env bash
# planczos-bwc, called as cado-nfs.py calls it.
# shellcheck source=tests/support/tap.sh
. "$PL_ROOT/tests/support/tap.sh"

bwc=$PL_BUILD/planczos-bwc
result=K.sols0-1.0.txt
prime=$(head -n 1 "${p30[2]}" | cut -d ' ' -f 3)
problem=("matrix=${p30[0]}" "rhs=${p30[2]}" "prime=$prime")
tuning=(m=4 n=2 nullspace=right cpubinding=/none interval=100 ys=0..1 mm_impl=zone lingen_mpi=2x2 -v)

is_p30() { same_line "${p30[2]}" "$1/$result" "$PL_ROOT/examples/p30/p30.kernel.txt"; } # WDIR

test_it_writes_the_vector_where_cado_nfs_looks() {
  exits 0 "$bwc" :complete thr=1x2 "${tuning[@]}" "${problem[@]}" wdir=w seed=5
  has out '--threads 2 --seed 5'
  is_p30 w
}

test_ranks_and_hosts_and_awkward_names() {
  # shellcheck disable=SC2016  # it must stay text
  local name='-a b;$(touch x)"'\'
  cp -- "${p30[0]}" "$name.bin"
  echo localhost >"./$name.hosts"
  exits 0 "$bwc" :complete mpi=2x1 hosts=localhost "mpiexec=$PL_MPIRUN" "matrix=$name.bin" "${problem[@]:1}" wdir=:
  grep -qE 'grid (2x1|1x2)' err
  is_p30 :
  exits 0 "$bwc" :complete mpi=3 "hostfile=$name.hosts" "matrix=$name.bin" "${problem[@]:1}" "wdir=$name" -d
  [ ! -e "./$name" ]
  mkdir "./$name"
  bash out 2>log
  grep -qE 'grid (3x1|1x3)' log
  is_p30 "./$name"
  [ ! -e x ]
}

test_it_resumes_and_never_reuses_another_result() {
  PLANCZOS_OPTIONS='--max-iterations 20' exits 75 "$bwc" :complete mpi=2 "${problem[@]}" wdir=w
  [ ! -e "w/$result" ]
  exits 0 "$bwc" :complete "${problem[@]}" wdir=w
  has err 'resuming at iteration 20'
  is_p30 w

  "$planczos" gen --rows 374 --weight 20 --prime "$prime" -o other
  local other=(:complete matrix=other.sparse.bin rhs=other.sm "prime=$prime" wdir=w)
  PLANCZOS_OPTIONS='--max-iterations 1' exits 75 "$bwc" "${other[@]}"
  lacks err resuming
  [ ! -e "w/$result" ]
  exits 0 "$bwc" "${other[@]}"
  same_line other.sm "w/$result" other.kernel.txt
}

test_term_reaches_the_launcher_as_usr1() {
  printf '#!/bin/sh\ntrap "exit 75" USR1\ntouch started\nwhile sleep 0.1; do :; done\n' >launcher
  chmod +x launcher
  "$bwc" :complete mpi=2 mpiexec=./launcher "${problem[@]}" wdir=w >log 2>&1 &
  await test -e started
  kill -TERM $!
  exits 75 wait $!
}

refused() { # MESSAGE ARGUMENT...
  exits 2 "$bwc" "${@:2}" wdir=w
  has err "$1"
}

test_what_it_cannot_do() {
  refused 'does not work over GF(2)' :complete "${problem[0]}" nullspace=left
  refused 'does not work over GF(2)' :complete "${problem[0]}" prime=2
  refused ':determinant is not supported' :determinant "${problem[@]}"
  refused 'no action' "${problem[@]}"
  refused 'no matrix=' :complete "prime=$prime"
  refused 'gone.bin: cannot open' :complete matrix=gone.bin "prime=$prime"
  refused 'random_matrix is not supported' :complete "${problem[@]}" random_matrix=100
  refused 'thr takes a number or AxB' :complete "${problem[@]}" thr=2y2
  refused 'not a list of host names' :complete "${problem[@]}" hosts=localhost,-x -d
  [ ! -e w ]
  refused './none: cannot run' :complete "${problem[@]}" mpiexec=./none
}

run_tests
