#include "examples/micromag/problem.h"

#include <math.h>

#include "base/output.h"
#include "examples/micromag/tensor.h"

const char problem_help[] =
    "Usage: micromag [OPTIONS]\n\n"
    "Follows a box-shaped magnet in time, and prints t, mx, my, mz and its energy in SI units.\n\n"
    "  --problem P         sp4a or sp4b, muMAG's standard problem 4: the defaults, with --relax\n"
    "                      and that --field\n"
    "  --cells X,Y,Z       (default: 128,32,1)\n"
    "  --size X,Y,Z        of the magnet, in m (default: 500e-9,125e-9,3e-9)\n"
    "  --ms M              saturation magnetisation, in A/m (default: 8e5)\n"
    "  --exchange A        stiffness, in J/m (default: 1.3e-11)\n"
    "  --alpha A           Gilbert damping (default: 0.02)\n"
    "  --gamma G           gyromagnetic ratio, in rad/(T s) (default: 1.7595e11)\n"
    "  --field X,Y,Z       applied from t = 0, in T (default: none)\n"
    "  --initial X,Y,Z     the direction that all cells start in (default: 1,0.1,0)\n"
    "  --relax             first descend to a minimum of the energy, in no field\n"
    "  --time T            in s (default: 1e-9)\n"
    "  --every T           between lines of the table (default: a 200th of the time)\n"
    "  --step T            the longest time step (default: a stable one)\n"
    "  --precision P       double (the default) or single\n"
    "  -o, --output FILE   for the table (default: standard output)\n"
    "  --plot FILE         draw it as SVG\n";

static struct {
  const char *problem, *cells, *size, *ms, *exchange, *alpha, *gamma, *field, *initial, *relax;
  const char *time, *every, *step, *precision, *output, *plot;
} given;

const example_option problem_options[] = {{"problem", .value = &given.problem},
                                          {"cells", .value = &given.cells},
                                          {"size", .value = &given.size},
                                          {"ms", .value = &given.ms},
                                          {"exchange", .value = &given.exchange},
                                          {"alpha", .value = &given.alpha},
                                          {"gamma", .value = &given.gamma},
                                          {"field", .value = &given.field},
                                          {"initial", .value = &given.initial},
                                          {"relax", &given.relax, true},
                                          {"time", .value = &given.time},
                                          {"every", .value = &given.every},
                                          {"step", .value = &given.step},
                                          {"precision", .value = &given.precision},
                                          {"output", .value = &given.output},
                                          {"plot", .value = &given.plot},
                                          {0}};

/* Within these, no product of the options overflows. */
static const double TINY = 1e-30, HUGE_VALUE = 1e30;

enum { MOST_LINES = 10000000 };

static double read_scalar(example *e, const char *name, const char *text, double least,
                          double otherwise) {
  double value = otherwise;
  example_reals(e, name, text, &value, 1);
  if (text && (value < least || value > HUGE_VALUE))
    pl_fail(&e->err, PL_BAD_INPUT, "%s must be from %g to %g, not '%s'", name, least, HUGE_VALUE,
            text);
  return value;
}

static vector read_vector(example *e, const char *name, const char *text, vector otherwise) {
  double v[3] = {otherwise.x, otherwise.y, otherwise.z};
  example_reals(e, name, text, v, 3);
  if (fabs(v[0]) + fabs(v[1]) + fabs(v[2]) > HUGE_VALUE)
    pl_fail(&e->err, PL_BAD_INPUT, "%s is too large: '%s'", name, text);
  return vector_of(v[0], v[1], v[2]);
}

static mesh read_mesh(example *e) {
  double cells[3] = {128, 32, 1}, size[3] = {500e-9, 125e-9, 3e-9}, shortest = INFINITY,
         longest = 0;
  example_reals(e, "--cells", given.cells, cells, 3);
  example_reals(e, "--size", given.size, size, 3);
  mesh g = {.single = example_choice(e, "--precision", given.precision,
                                     (const char *[]){"double", "single", NULL})};
  for (size_t a = 0; a < 3; a++) {
    if (cells[a] < 1 || cells[a] != floor(cells[a]) ||
        fabs(cells[0] * cells[1] * cells[2]) > MOST_CELLS)
      pl_fail(&e->err, PL_BAD_INPUT,
              "--cells takes whole numbers from 1, for at most %d cells in all, not '%s'",
              MOST_CELLS, given.cells);
    if (size[a] < TINY || size[a] > HUGE_VALUE)
      pl_fail(&e->err, PL_BAD_INPUT, "--size takes lengths from %g to %g, not '%s'", TINY,
              HUGE_VALUE, given.size);
    g.cells[a] = (uint32_t)fmin(fmax(cells[a], 1), MOST_CELLS), g.side[a] = size[a] / g.cells[a];
    shortest = fmin(shortest, g.side[a]), longest = fmax(longest, g.side[a]);
  }
  if (longest > MOST_ASPECT * shortest)
    pl_fail(&e->err, PL_BAD_INPUT,
            "a cell is %g x %g x %g m, and its sides may differ %d-fold at most", g.side[0],
            g.side[1], g.side[2], MOST_ASPECT);
  return g;
}

static void read_times(example *e, problem *p) {
  p->seconds = read_scalar(e, "--time", given.time, 0, 1e-9);
  p->every = read_scalar(e, "--every", given.every, TINY, p->seconds / 200);
  p->step = read_scalar(e, "--step", given.step, TINY, 0);
  if (p->seconds > MOST_LINES * p->every)
    pl_fail(&e->err, PL_BAD_INPUT, "--time and --every give more than %d lines", MOST_LINES);
}

problem problem_read(example *e) {
  static const vector standard_fields[] = {{-24.6e-3, 4.3e-3, 0}, {-35.5e-3, -6.3e-3, 0}};
  size_t standard =
      example_choice(e, "--problem", given.problem, (const char *[]){"sp4a", "sp4b", NULL});
  problem p = {read_mesh(e), .relax = given.relax || given.problem, .table = given.output,
               .plot = given.plot};
  p.material.ms = read_scalar(e, "--ms", given.ms, TINY, 8e5);
  p.material.exchange = read_scalar(e, "--exchange", given.exchange, 0, 1.3e-11);
  p.material.alpha = read_scalar(e, "--alpha", given.alpha, 0, 0.02);
  p.material.gamma = read_scalar(e, "--gamma", given.gamma, TINY, 1.7595e11);
  p.tesla = read_vector(e, "--field", given.field,
                        given.problem ? standard_fields[standard] : vector_of(0, 0, 0));
  p.initial = read_vector(e, "--initial", given.initial, vector_of(1, 0.1, 0));
  double length = sqrt(dot(p.initial, p.initial));
  if (length < TINY)
    pl_fail(&e->err, PL_BAD_INPUT, "--initial must be a direction, not '%s'", given.initial);
  p.initial = scaled(1 / fmax(length, TINY), p.initial);
  read_times(e, &p);
  if (p.table && p.plot && !strcmp(p.table, p.plot))
    pl_fail(&e->err, PL_BAD_INPUT, "--output and --plot name the same file");
  if (p.table) pl_output_probe(p.table, &e->err);
  if (p.plot) pl_output_probe(p.plot, &e->err);
  return p;
}
