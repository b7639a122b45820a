#!/usr/bin/env bash
# Runs one libFuzzer target, from a few good inputs and what it has found before.
# Usage: tests/fuzz/run.sh PROGRAM SECONDS
set -euo pipefail

here=$(realpath "$(dirname "$0")")
program=$(realpath "$1")
mkdir -p "$program.corpus"
cd "$program.corpus"

seeds() { # TEXT...
  local i
  for ((i = 1; i <= $#; i++)); do
    printf '%b' "${!i}" >"seed-$i"
    gzip -nc "seed-$i" >"seed-$i.gz"
  done
}

market='%%MatrixMarket matrix'
leaks=1
case ${program##*/f-} in
  market) seeds "$market coordinate real symmetric\n%\n2 2 2\n1 1 1e30\n2 1 -3.0\n" "$market array integer general\r\n1 2\r\n5\r\n6" ;;
  sms) seeds '2 3 M\n1 1 10000000000000000000000\n2 3 -1\n0 0 0\n' ;;
  sm) seeds '2 2 7\n1 2\n3 4\n' ;;
  cado) seeds '\1\0\0\0\2\0\0\0\5\0\0\0\0\0\0\0\0\0' '\2\0\0\0\1\0\0\0\3\0\0\0\0\0' ;;
  vectors) seeds 'b,c\n1,2\n3,4\n' '2 1 7\n1\n2\n' 'b = [Mod(1, 7), 2]~;' '[(1, 2), (3, 4)]' '[1, 2; 3, 4]' "$market array integer general\n2 1\n1\n2\n" ;;
  walsh) seeds '# f\n0001 0111\n' 'int s[4] = {0x1, 0 /* 3 */, 2, 2};' ;;
  prime) seeds '2^255-19' '(0x10 + 5) / 3 * 1 # seven' ;;
  checkpoint)
    cp "$here"/../cli/checkpoints/*/*.plz .
    leaks=0 # Open MPI's
    ;;
esac

ASAN_OPTIONS=detect_leaks=$leaks "$program" . -dict="$here/words.dict" -max_total_time="$2" -timeout=10 \
  -malloc_limit_mb=64 -artifact_prefix="$program-" >"$program.log" 2>&1 || { tail -n 40 "$program.log" && exit 1; }
echo "${program##*/}: $(tail -n 1 "$program.log")"
