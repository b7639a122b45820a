/* The pattern, and under it the weights of the same columns. Both have logarithmic scales. */
#include <inttypes.h>
#include <math.h>

#include "base/util.h"
#include "cli/escape.h"
#include "cli/info/portrait.h"

enum { LEFT = 90, TOP = 84, SIDE = 640, GAP = 64, CHART = 180, MARGIN = 48, LEAST_WIDTH = 160 };

/* The pattern's size in pixels. A thin matrix is stretched, so that it can be seen. */
typedef struct {
  double width, height;
} frame;

static void label(FILE *out, double x, double y, const char *anchor, uint64_t number) {
  fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%" PRIu64 "</text>\n", x, y, anchor,
          number);
}

static void box(FILE *out, double top, double width, double height) {
  fprintf(
      out,
      "<rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"none\" stroke=\"#888\"/>\n",
      LEFT, top, width, height);
}

static void column_axis(FILE *out, const portrait *p, frame f, double bottom) {
  label(out, LEFT, bottom + 16, "start", 1);
  label(out, LEFT + f.width, bottom + 16, "end", p->source->cols);
}

static size_t cell_span(const portrait *p, size_t cell, size_t count) {
  return pl_min(p->side, count - cell * p->side);
}

static double density(const portrait *p, size_t i, size_t j) {
  if (!p->cells[i][j]) return 0;
  return (double)p->cells[i][j] / (double)cell_span(p, i, p->source->rows) /
         (double)cell_span(p, j, p->source->cols);
}

static void draw_pattern(FILE *out, const portrait *p, frame f) {
  size_t rows = p->source->rows, cols = p->source->cols,
         cells = (size_t)PORTRAIT_CELLS * PORTRAIT_CELLS;
  double least = INFINITY, most = 0;
  for (size_t k = 0; k < cells; k++) {
    double d = density(p, k / PORTRAIT_CELLS, k % PORTRAIT_CELLS);
    if (d > 0) least = fmin(least, d), most = fmax(most, d);
  }
  fprintf(out, "<text x=\"%d\" y=\"%d\">Entries in squares of %zu x %zu; darker is denser</text>\n",
          LEFT, TOP - 8, p->side, p->side);
  fprintf(out,
          "<g transform=\"translate(%d %d) scale(%g %g)\" fill=\"#123c69\" "
          "shape-rendering=\"crispEdges\">\n",
          LEFT, TOP, f.width / (double)pl_max(cols, 1), f.height / (double)pl_max(rows, 1));
  for (size_t k = 0; k < cells; k++) {
    size_t i = k / PORTRAIT_CELLS, j = k % PORTRAIT_CELLS;
    if (!p->cells[i][j]) continue;
    double shade = most > least ? log(density(p, i, j) / least) / log(most / least) : 1;
    fprintf(out, "<path d=\"M%zu %zuh%zuv%zuH%zuz\" opacity=\"%.2f\"/>\n", j * p->side, i * p->side,
            cell_span(p, j, cols), cell_span(p, i, rows), j * p->side, 0.12 + 0.88 * shade);
  }
  fputs("</g>\n", out);
  box(out, TOP, f.width, f.height);
  label(out, LEFT - 6, TOP + 10, "end", 1);
  label(out, LEFT - 6, TOP + f.height, "end", rows);
  column_axis(out, p, f, TOP + f.height);
}

static uint64_t extreme_weight(const portrait *p, size_t first, size_t end, bool greatest) {
  const uint64_t *weight = p->census.col_weight;
  uint64_t found = first < end ? weight[first] : 0;
  for (size_t col = first; col < end; col++)
    found = (greatest ? pl_max : pl_min)(found, weight[col]);
  return found;
}

/* A weight of 1 has a bar, and 0 has none. */
static double bar_height(uint64_t weight, uint64_t heaviest) {
  return weight ? CHART * log(2 * (double)weight) / log(2.5 * (double)heaviest) : 0;
}

static void draw_weights(FILE *out, const portrait *p, frame f) {
  size_t cols = p->source->cols, bars = pl_min(cols, (size_t)f.width / 2);
  uint64_t heaviest = extreme_weight(p, 0, cols, true);
  double top = TOP + f.height + GAP, bottom = top + CHART;
  fprintf(out, "<text x=\"%d\" y=\"%.1f\">Column weights%s</text>\n", LEFT, top - 8,
          bars < cols ? ": the least (dark) and the greatest (light) under each bar" : "");
  for (int greatest = 1; greatest >= 0; greatest--) {
    fprintf(out, "<path fill=\"%s\" d=\"M%d %.1f", greatest ? "#9fbfdf" : "#123c69", LEFT, bottom);
    for (size_t bar = 0; bar < bars; bar++) {
      uint64_t weight = extreme_weight(p, cols * bar / bars, cols * (bar + 1) / bars, greatest);
      fprintf(out, "V%.1fH%.1f", bottom - bar_height(weight, heaviest),
              LEFT + f.width * (double)(bar + 1) / (double)bars);
    }
    fprintf(out, "V%.1fz\"/>\n", bottom);
  }
  for (uint64_t tick = 1; tick <= heaviest; tick *= 10) {
    double y = bottom - bar_height(tick, heaviest);
    fprintf(out, "<path d=\"M%d %.1fh%.1f\" stroke=\"#888\" opacity=\"0.4\"/>\n", LEFT, y, f.width);
    label(out, LEFT - 6, y + 4, "end", tick);
  }
  box(out, top, f.width, CHART);
  column_axis(out, p, f, bottom);
}

void portrait_draw(FILE *out, const portrait *p) {
  size_t rows = p->source->rows, cols = p->source->cols;
  double scale = SIDE / (double)pl_max(pl_max(rows, cols), 1);
  frame f = {fmax((double)cols * scale, LEAST_WIDTH), fmax((double)rows * scale, MARGIN)};
  double width = LEFT + SIDE + MARGIN, height = TOP + f.height + GAP + CHART + MARGIN;
  fprintf(out,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 "
          "%.0f %.0f\" "
          "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n<text x=\"%d\" y=\"30\" "
          "font-size=\"16\">",
          width, height, width, height, LEFT);
  cli_xml_text(out, p->source->path);
  fprintf(out,
          "</text>\n<text x=\"%d\" y=\"50\">%zu rows, %zu columns, %" PRIu64 " nonzeros</text>\n",
          LEFT, rows, cols, pl_census_entries(&p->census));
  draw_pattern(out, p, f);
  draw_weights(out, p, f);
  fputs("</svg>\n", out);
}
