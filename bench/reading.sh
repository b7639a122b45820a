#!/usr/bin/env bash
# The processor time and peak memory of reading each format, at one size and at ten times that.
# Usage: bench/reading.sh [ROWS]    PLANCZOS (default: build/planczos) can be set. It needs GNU time.
set -euo pipefail

planczos=$(realpath "${PLANCZOS:-$(dirname "$0")/../build/planczos}")
rows=${1:-100000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

write_files() { # ROWS
  "$planczos" gen --rows "$1" --weight 30 --bits 256 -o m -q
  awk -v n="$1" 'BEGIN { for (k = 0; k < 30 * n; k++) print int(k / 30) + 1, int(rand() * n) + 1, k % 7 - 3 }' >entries
  { echo '%%MatrixMarket matrix coordinate integer general' && echo "$1 $1 $((30 * $1))" && cat entries; } >a.mtx
  { echo "$1 $1 M" && cat entries && echo 0 0 0; } >a.sms
  gzip -1 <a.mtx >a.mtx.gz
  echo "1 $1 M" >empty.sms && echo 0 0 0 >>empty.sms
  { printf '[' && paste -sd , m.kernel.txt && echo ']~'; } >vector.gp
}

measure() { # NAME ARGUMENT...
  env time -o used -f '%U %S %M' "$planczos" "${@:2}" >/dev/null
  awk -v name="$1" '{ printf "  %-24s %6.2f s %7.1f MB\n", name, $1 + $2, $3 / 1000 }' used
}

for size in "$rows" $((10 * rows)); do
  write_files "$size"
  echo "$size rows of 30 entries"
  measure 'CADO-NFS and .sm' info m.sparse.bin --sm m.sm
  measure 'Matrix Market' info a.mtx
  measure 'Matrix Market, gzipped' info a.mtx.gz
  measure SMS info a.sms
  measure 'a vector on one line' verify empty.sms --prime '2^255-19' --solution vector.gp --threads 1
done
