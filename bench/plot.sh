#!/usr/bin/env bash
# Draws the results of 'planczos bench --report' whose names match a pattern, as SVG:
#
#   bench/plot.sh 'iteration|solve' report.json... >plot.svg
set -euo pipefail
[ $# -ge 2 ] || { echo "Usage: bench/plot.sh PATTERN REPORT..." >&2 && exit 2; }

PATTERN=$1 awk '
function number(key) { return match($0, "\"" key "\": [^,}]*") ? substr($0, RSTART + length(key) + 4) + 0 : 0 }
function x(speedup) { return 300 + 115 * log(speedup < 1 ? 1 : speedup) / log(10) }
function text(left, top, anchor, words) {
  gsub(/&/, "\\&amp;", words); gsub(/</, "\\&lt;", words)
  printf "<text x=\"%.0f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", left, top, anchor, words
}
function box(left, top, width, height, colour) {
  printf "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", left, top, width, height, colour
}
split($0, part, "\"") > 4 && part[2] == "name" && part[4] ~ ENVIRON["PATTERN"] {
  name[++n] = part[4]
  ours[n] = number("baseline_seconds") / number("seconds")
  ceiling[n] = number("floor_seconds") ? number("baseline_seconds") / number("floor_seconds") : 0
}
END {
  bottom = 50 + 20 * n
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"800\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">\n", bottom + 30
  box(0, 0, 800, bottom + 30, "white")
  box(300, 14, 24, 12, "#3a76af"); text(330, 24, "start", "speed, as a multiple of the baseline")
  box(580, 11, 3, 18, "#c8452c"); text(590, 24, "start", "the ceiling")
  for (tick = 1; tick <= 1000; tick *= 10) {
    box(x(tick), 44, 1, bottom - 42, "#cccccc"); text(x(tick), bottom + 18, "middle", tick "×")
  }
  for (i = 1; i <= n; i++) {
    top = 30 + 20 * i
    text(292, top + 11, "end", name[i])
    box(x(1), top, x(ours[i]) - x(1), 14, "#3a76af")
    if (ceiling[i]) box(x(ceiling[i]) - 1, top - 2, 3, 18, "#c8452c")
    text(790, top + 11, "end", sprintf("%.0f×", ours[i]))
  }
  print "</svg>"
}' < <(cat -- "${@:2}")
