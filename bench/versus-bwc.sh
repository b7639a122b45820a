#!/usr/bin/env bash
# Times CADO-NFS's block Wiedemann beside planczos, on the same matrix and the same cores, and
# verifies both results.
set -euo pipefail

if [ $# -lt 2 ]; then
  cat >&2 <<'USAGE'
Usage: bench/versus-bwc.sh CADO_BUILD PREFIX [PLANCZOS_OPTION...]
  CADO_BUILD  the build folder of CADO-NFS, with its discrete-logarithm targets
  PREFIX      names PREFIX.sparse.bin and PREFIX.sm, as from 'planczos gen'
THREADS (default: all cores) and PLANCZOS (default: build/planczos) can be set.
USAGE
  exit 2
fi

bwc=$(realpath "$1")/linalg/bwc
planczos=${PLANCZOS:-$(dirname "$0")/../build/planczos}
threads=${THREADS:-$(nproc)}
for file in "$bwc/bwc.pl" "$2.sparse.bin" "$2.sm" "$planczos"; do
  [ -f "$file" ] || { echo "$file: no such file" >&2 && exit 2; }
done

# bwc writes its caches beside the matrix, and passes paths through a shell.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for ending in sparse.bin sparse.rw.bin sparse.cw.bin sm; do
  [ ! -f "$2.$ending" ] || ln -s "$(realpath "$2.$ending")" "$work/m.$ending"
done
# It needs the weights of the rows and columns too.
if [ ! -e "$work/m.sparse.rw.bin" ] || [ ! -e "$work/m.sparse.cw.bin" ]; then
  rm -f "$work"/m.sparse.[rc]w.bin
  perl -e 'while (read STDIN, $count, 4) {
      print $count; read STDIN, $row, 8 * unpack "V", $count; $weight[$_]++ for unpack "(Vx4)*", $row }
    print STDERR pack "V*", @weight' <"$work/m.sparse.bin" >"$work/m.sparse.rw.bin" 2>"$work/m.sparse.cw.bin"
fi
read -r _ dense prime <"$work/m.sm"
system=("$work/m.sparse.bin" --sm "$work/m.sm")

seconds() { # COMMAND...
  local start=$EPOCHREALTIME
  "$@" >"$work/log" 2>&1 || { tail -n 20 "$work/log" >&2 && return 1; }
  awk -v a="${start/,/.}" -v b="${EPOCHREALTIME/,/.}" 'BEGIN { printf "%.2f", b - a }'
}

ours=$(seconds "$planczos" kernel "${system[@]}" --threads "$threads" -o "$work/x" "${@:3}")
sed -n 's/^planczos: \(using .*\)/planczos is \1/p' "$work/log"
echo "planczos: $ours s"

# Its fastest settings: the narrowest block that holds the dense columns, and threads as T x 1.
n=$((dense > 2 ? dense : 2))
theirs=$(seconds "$bwc/bwc.pl" :complete "m=$((2 * n))" "n=$n" "thr=${threads}x1" nullspace=right \
  "matrix=$work/m.sparse.bin" "rhs=$work/m.sm" "prime=$prime" "wdir=$work/bwc")
"$planczos" verify "${system[@]}" --solution "$work/bwc/K.sols0-1.0.txt" --quiet
echo "bwc, $threads threads: $theirs s"
awk -v a="$ours" -v b="$theirs" 'BEGIN { printf "planczos is %.1f times as fast\n", b / a }'
