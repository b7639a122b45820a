#include "examples/micromag/plot.h"

#include <math.h>

enum { LEFT = 90, WIDTH = 640, MARGIN = 44, TICKS = 4 };

typedef struct {
  FILE *out;
  const sample *samples;
  size_t count;
  double top, height, least, most;
} chart;

typedef enum { MX, MY, MZ, ENERGY } curve;

static double value(const sample *s, curve c) {
  return (double[]){s->mean.x, s->mean.y, s->mean.z, s->joules}[c];
}

static double share(double x, double least, double most) {
  return most > least ? (x - least) / (most - least) : 0.5;
}

static void draw_grid(const chart *c) {
  for (int k = 0; k <= TICKS; k++) {
    double part = (double)k / TICKS, x = LEFT + part * WIDTH, y = c->top + (1 - part) * c->height;
    fprintf(c->out, "<path d=\"M%d %.1fh%dM%.1f %.1fv%.1f\" stroke=\"#ddd\"/>\n", LEFT, y, WIDTH, x,
            c->top, c->height);
    fprintf(c->out, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.4g</text>\n", LEFT - 6, y + 4,
            c->least + part * (c->most - c->least));
    fprintf(c->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%.4g ns</text>\n", x,
            c->top + c->height + 18, part * c->samples[c->count - 1].seconds * 1e9);
  }
}

static void draw_curve(const chart *c, curve which) {
  static const char *const names[] = {"mx", "my", "mz", "energy, J"};
  static const char *const colours[] = {"#d55e00", "#009e73", "#0072b2", "#222"};
  fprintf(c->out, "<text x=\"%d\" y=\"%.1f\" fill=\"%s\">%s</text>\n",
          LEFT + 40 * (int)(which % ENERGY), c->top - 8, colours[which], names[which]);
  fprintf(c->out, "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" points=\"",
          colours[which]);
  for (const sample *s = c->samples; s < c->samples + c->count; s++)
    fprintf(c->out, "%.1f,%.1f\n",
            LEFT + WIDTH * share(s->seconds, 0, c->samples[c->count - 1].seconds),
            c->top + c->height * (1 - share(value(s, which), c->least, c->most)));
  fputs("\"/>\n", c->out);
}

void plot_samples(FILE *out, const sample *samples, size_t count) {
  chart m = {out, samples, count, MARGIN, 320, -1, 1};
  chart energy = {out, samples, count, m.top + m.height + 1.5 * MARGIN, 140, INFINITY, -INFINITY};
  for (size_t k = 0; k < count; k++)
    energy.least = fmin(energy.least, samples[k].joules),
    energy.most = fmax(energy.most, samples[k].joules);
  fprintf(out,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
          "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
          LEFT + WIDTH + MARGIN, energy.top + energy.height + MARGIN);
  draw_grid(&m);
  for (curve c = MX; c <= MZ; c++) draw_curve(&m, c);
  draw_grid(&energy);
  draw_curve(&energy, ENERGY);
  fputs("</svg>\n", out);
}
