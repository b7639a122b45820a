#include "bench/calibrate.h"

#include <math.h>

#include "base/machine.h"
#include "base/util.h"
#include "bench/probe.h"
#include "bench/workload.h"
#include "lanczos/arrange.h"

enum {
  /* Enough to leave the caches, and few enough to load in a few seconds. */
  GPU_NONZEROS = 60000000,
  CPU_NONZEROS = 32000000,
  LEAST_ROWS = 256,
  /* A matrix for timing the dense work: light, and good for this many iterations. */
  LIGHT_WEIGHT = 8,
  LIGHT_ITERATIONS = 48,
  MOST_LIGHT_ELEMENTS = 1 << 22
};

static const double LONGEST_ITERATION = 0.1; /* on that matrix, in seconds */

typedef struct {
  pl_system system;
  workload drawn;
} sample;

static void draw(sample *s, const calibration *c, size_t rows, size_t weight) {
  workload_draw(&s->drawn, c->context, rows, weight);
  s->drawn.field = *c->f;
  s->system = (pl_system){c->context, *c->f, .matrix = workload_matrix(&s->drawn)};
}

/* The system itself, or a matrix of the model with rows like its own. */
static void choose_sample(sample *s, const calibration *c, bool gpu) {
  pl_size size = c->size;
  size_t most = gpu ? GPU_NONZEROS : CPU_NONZEROS;
  size_t weight = pl_clamp(size.nonzeros / pl_max(size.equations, 1), 1, most / LEAST_ROWS);
  if (c->system && size.nonzeros <= most && size.nonzeros >= LEAST_ROWS &&
      pl_min(size.equations, size.unknowns) >= LEAST_ROWS &&
      size.equations + size.unknowns <= most / LIGHT_WEIGHT)
    *s = (sample){.system = *c->system};
  else
    draw(s, c, pl_clamp(size.equations, LEAST_ROWS, most / pl_max(weight, 32)), weight);
}

/* The slowest rank's time. All start together, so that they compete as they would in a solve. */
static double time_together(const calibration *c, sample *s, size_t width,
                            double (*timing)(probe *)) {
  probe p;
  bool failed = probe_open(&p, &s->system, width);
  pl_grid_any(c->world, &failed, 1);
  double seconds = failed ? 0 : timing(&p);
  probe_close(&p);
  pl_grid_most(c->world, &seconds, 1);
  return seconds;
}

/* Each rank, alone, loads one strip of the shape and multiplies its group's columns. */
static double time_strips(const calibration *c, sample *s) {
  pl_grid *grid = &c->context->grid;
  grid->s = c->shape.s;
  grid->strip_index = c->world->rank / c->shape.k % c->shape.s;
  double seconds = time_together(c, s, c->shape.width / c->shape.k, probe_sparse_seconds);
  grid->s = 1;
  grid->strip_index = 0;
  return seconds;
}

/* Each rank, alone, iterates on as many rows as its share, at the full width if time allows. */
static double find_dense_factor(const calibration *c, pl_rates rates) {
  pl_shape one = {1, 1, c->shape.width};
  size_t share = c->size.unknowns / (c->shape.k * c->shape.s);
  pl_size size = {.words = c->f->words, .solutions = 1};
  for (;; one.width /= 2, share /= 2) {
    size.equations = size.unknowns = pl_clamp(
        share, pl_max(LEAST_ROWS, LIGHT_ITERATIONS * one.width), MOST_LIGHT_ELEMENTS / one.width);
    if (one.width == 1 || pl_cost_of(size, one, rates).dense < LONGEST_ITERATION) break;
  }
  sample light;
  draw(&light, c, size.unknowns, LIGHT_WEIGHT);
  double whole = time_together(c, &light, one.width, probe_iteration_seconds);
  double sparse = time_together(c, &light, one.width, probe_sparse_seconds);
  workload_free(&light.drawn);
  return fmax(whole - sparse, whole / 4) / pl_cost_of(size, one, rates).dense;
}

/* Iterates on the grid itself. What stays resident afterwards is MPI's. */
static double rehearse(const calibration *c, sample *s, pl_rates *rates) {
  pl_grid_shape(&c->context->grid, c->shape.k);
  double before = (double)pl_machine_resident_bytes();
  double seconds = time_together(c, s, c->shape.width, probe_iteration_seconds);
  rates->mpi_bytes = fmax((double)pl_machine_resident_bytes() - before, 0);
  pl_grid_most(c->world, &rates->mpi_bytes, 1);
  return seconds;
}

/* Makes the model's parts add up to a whole iteration that was timed. The part that was not timed
 * alone is the difference, which noise must not wipe out. */
static void settle(pl_rates *rates, pl_cost model, double whole) {
  bool alone = model.exchange == 0;
  double known = model.sparse + (alone ? 0 : model.dense), rest = fmax(whole - known, whole / 25);
  rates->sparse_factor *= (whole - rest) / known;
  rates->dense_factor *= alone ? rest / model.dense : (whole - rest) / known;
  if (!alone) rates->exchange_factor = rest / model.exchange;
}

void calibrate(pl_rates *rates, const calibration *c) {
  pl_context *context = c->context;
  bool alone = c->shape.k * c->shape.s == 1;
  sample s;
  choose_sample(&s, c, rates->gpu);
  pl_size size = pl_size_of(&s.system, 1);

  const pl_grid together = context->grid;
  pl_grid_open(&context->grid, MPI_COMM_SELF, &context->err);
  pl_rates found = *rates;
  found.sparse_factor = time_strips(c, &s) / pl_cost_of(size, c->shape, *rates).sparse;
  double whole = alone ? time_together(c, &s, c->shape.width, probe_iteration_seconds) : 0;
  if (!alone) found.dense_factor = find_dense_factor(c, *rates);
  pl_grid_close(&context->grid);
  context->grid = together;

  if (c->network && !alone && !pl_grid_agree(&context->grid)) whole = rehearse(c, &s, &found);
  if (whole > 0) settle(&found, pl_cost_of(size, c->shape, found), whole);
  if (context->err.status) pl_fail(c->world->err, context->err.status, "%s", context->err.message);
  if (!pl_grid_agree(c->world)) *rates = found;
  workload_free(&s.drawn);
}
