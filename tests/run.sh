#!/usr/bin/env bash
# Runs the given tests and counts their results. t-* run alone, and m-* under mpirun on 4 ranks.
# Usage: tests/run.sh BUILD DATA TEST...
set -u

PL_ROOT=$(realpath "$(dirname "$0")/..")
PL_BUILD=$(realpath "$1")
PL_DATA=$(realpath -m "${2:-/nonexistent}")
export PL_ROOT PL_BUILD PL_DATA PL_MPIRUN=${MPIRUN:-mpirun} PL_SEED=${PL_SEED:-1} PL_GPU=yes
export CMOCKA_MESSAGE_OUTPUT=TAP OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# One machine needs no network, and a rank that has exited with an error needs no time to die.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
shift 2

demo=$PL_ROOT/examples/p30/p30
if ! why=$(ASAN_OPTIONS=detect_leaks=0 "$PL_BUILD/planczos" kernel "$demo.sparse.bin" \
  --sm "$demo.sm" --device gpu -q -o /dev/null 2>&1) && [[ $why == *"no GPU to use"* ]]; then
  PL_GPU=no
  echo "GPU tests are skipped, and the solver's tests use the CPU alone (${why#planczos: })"
fi
echo "PL_SEED=$PL_SEED"

passed=0 failed=0 skipped=0
for test in "$@"; do
  case ${test##*/} in
    m-*) launcher=("$PL_MPIRUN" --oversubscribe --bind-to none -np 4) ;;
    *.sh) launcher=(env ASAN_OPTIONS=detect_leaks=0 bash) ;; # Open MPI leaks at exit
    *) launcher=() ;;
  esac
  SECONDS=0
  log=$(timeout "${PL_TIMEOUT:-1200}" "${launcher[@]}" "$test" 2>&1 </dev/null)
  code=$?
  good=$(grep -c '^ok ' <<<"$log")
  bad=$(grep -c '^not ok ' <<<"$log")
  skips=$(grep -c '^ok .*# SKIP' <<<"$log")
  if [ "$bad" -eq 0 ] && { [ "$code" -ne 0 ] || [ "$good" -eq 0 ]; }; then bad=1; fi
  printf '%-36s %3d ok %3d failed %4d s\n' "tests/${test##*tests/}" $((good - skips)) "$bad" "$SECONDS"
  if [ "$bad" -gt 0 ]; then echo "$log"; else sed -n 's/^ok - \(.*\) # SKIP/    skipped \1:/p; s/^# \([0-9]\)/    \1/p' <<<"$log"; fi
  passed=$((passed + good - skips)) failed=$((failed + bad)) skipped=$((skipped + skips))
done

[ "$skipped" -eq 0 ] || echo "$skipped skipped"
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
