#!/usr/bin/env bash
# Strong scaling on one machine, with what 'planczos plan' predicts beside each measurement.
set -euo pipefail

if [ $# -lt 4 ]; then
  cat >&2 <<'USAGE'
Usage: bench/scaling.sh PREFIX DEVICE DIMENSIONS GRID...
  PREFIX      names PREFIX.sparse.bin and PREFIX.sm
  DIMENSIONS  how many each run covers, at least: its iterations times its block width
PLANCZOS (default: build/planczos) can be set.
USAGE
  exit 2
fi

planczos=${PLANCZOS:-$(dirname "$0")/../build/planczos}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
field() { sed -n "s/^  \"$2\": \([^,]*\).*/\1/p" "$work/$1"; } # REPORT KEY

echo "Each pair is measured/predicted, for one rank, in the median of three runs."
echo "grid block    G/s  ms an iteration   MB sent in one      MB of memory"
for grid in "${@:4}"; do
  launch=(mpirun --oversubscribe --bind-to none -np $((${grid/x/*})) "$planczos")
  system=("$1.sparse.bin" --sm "$1.sm" --device "$2" --grid "$grid" --threads 1 --quiet)
  "${launch[@]}" plan "${system[@]}" --report "$work/plan" >/dev/null
  block=$(field plan block)
  for run in 1 2 3; do
    "${launch[@]}" kernel "${system[@]}" --block "$block" --max-iterations $((($3 + block - 1) / block)) \
      --report "$work/$run" -o "$work/x" 2>"$work/log" || [ $? -eq 75 ] || { cat "$work/log" >&2 && exit 1; }
    echo "$(field $run rate) $run"
  done >"$work/rates"
  cp "$work/$(sort -g "$work/rates" | sed -n '2s/.* //p')" "$work/run"
  memory=$([ "$2" = gpu ] && echo device_bytes || echo host_bytes)
  awk 'BEGIN { n = ARGV[3]; printf "%-5s %4d %6.2f %8.3f/%-8.3f %7.2f/%-7.2f %8.1f/%.1f\n",
      ARGV[1], ARGV[2], ARGV[4] / 1e9, ARGV[5] / n * 1e3, ARGV[6] * 1e3, ARGV[7] / 1e6,
      ARGV[8] / 1e6, ARGV[9] / 1e6, ARGV[10] / 1e6 }' "$grid" "$block" "$(field run iterations)" \
    "$(field run rate)" "$(field run iteration_seconds)" "$(field plan seconds_per_iteration)" \
    "$(field run sent_bytes_per_iteration)" "$(field plan sent_bytes_per_iteration)" \
    "$(field run "$memory")" "$(field plan "$memory")"
done
