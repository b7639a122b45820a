#include "bench/calibrate.h"

#include <math.h>

#include "base/util.h"
#include "bench/probe.h"
#include "bench/workload.h"
#include "lanczos/arrange.h"
#include "sparse/model.h"

/* Enough to leave the caches, and few enough to load in a few seconds. */
enum { GPU_NONZEROS = 60000000, CPU_NONZEROS = 32000000, LEAST_ROWS = 256 };

enum { SPARSE, WHOLE, TIMES };

/* Ranks start each timing together, so that they compete as they would in a solve. */
static void time_system(double seconds[TIMES], pl_system *sample, size_t width,
                        const pl_grid *world) {
  probe p;
  bool failed = probe_open(&p, sample, width);
  pl_grid_any(world, &failed, 1);
  if (!failed)
    seconds[SPARSE] =
        probe_product_seconds(&p, PL_FORWARD) + probe_product_seconds(&p, PL_TRANSPOSED);
  pl_grid_any(world, &failed, 1);
  if (!failed) seconds[WHOLE] = probe_iteration_seconds(&p);
  probe_close(&p);
}

/* The dense work's time is a difference, which noise must not wipe out. */
static void scale(pl_rates *rates, pl_cost model, const double seconds[TIMES]) {
  double sparse = fmin(seconds[SPARSE], 0.9 * seconds[WHOLE]);
  rates->sparse_factor = sparse / model.sparse;
  rates->dense_factor = (seconds[WHOLE] - sparse) / model.dense;
}

void calibrate(pl_rates *rates, pl_context *context, const pl_system *system, const pl_field *f,
               pl_size size, pl_shape shape, const pl_grid *world) {
  size_t most = rates->gpu ? GPU_NONZEROS : CPU_NONZEROS;
  size_t weight = pl_clamp(size.nonzeros / pl_max(size.equations, 1), 1, most / LEAST_ROWS);
  const pl_grid saved = context->grid; /* each rank times its device alone */
  pl_grid_open(&context->grid, MPI_COMM_SELF, &context->err);
  pl_system sample = {.context = context, .field = *f};
  workload w = {0};
  if (system && size.nonzeros <= most && pl_min(size.equations, size.unknowns) >= LEAST_ROWS &&
      size.nonzeros >= LEAST_ROWS) {
    sample.matrix = system->matrix;
  } else {
    workload_draw(&w, context, pl_clamp(size.equations, LEAST_ROWS, most / pl_max(weight, 32)),
                  weight);
    w.field = *f;
    sample.matrix = workload_matrix(&w);
  }

  double seconds[TIMES] = {0};
  pl_shape one = {1, 1, shape.width / shape.k / pl_cost_parts(shape, f->words, rates->gpu)};
  time_system(seconds, &sample, one.width, world);
  pl_grid_most(world, seconds, TIMES);
  if (context->err.status) pl_fail(world->err, context->err.status, "%s", context->err.message);
  if (!pl_grid_agree(world) && seconds[WHOLE] > 0)
    scale(rates, pl_cost_of(pl_size_of(&sample, 1), one, *rates), seconds);
  workload_free(&w);
  pl_grid_close(&context->grid);
  context->grid = saved;
}
