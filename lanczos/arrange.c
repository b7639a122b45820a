#include "lanczos/arrange.h"

#include <math.h>

#include "base/machine.h"
#include "base/util.h"

enum { MOST_RANKS_SUGGESTED = 1 << 16 };

pl_size pl_size_of(const pl_system *system, size_t solutions) {
  const pl_matrix *m = &system->matrix;
  return (pl_size){pl_matrix_rows(m),        pl_matrix_cols(m),
                   m->sparse.likely_entries, m->dense.rows * m->dense.cols,
                   system->field.words,      solutions};
}

pl_rates pl_rates_of(const pl_context *context) {
  const pl_device *device = &context->device;
  pl_rates rates = pl_rates_typical(device->is_gpu, device->threads);
  double negated[] = {
      device->is_gpu ? -(double)device->memory_bytes / context->gpu_sharers : -INFINITY,
      -(double)pl_machine_share_bytes(context->node.ranks)};
  pl_grid_most(&context->grid, negated, PL_LENGTH(negated));
  rates.staged = context->grid.staged;
  rates.device_bytes = -negated[0];
  rates.host_bytes = -negated[1];
  pl_grid_broadcast(&context->grid, &rates, sizeof rates); /* so that all choose alike */
  return rates;
}

/* The fewest ranks, doubling from these, that have a grid that fits; or k = 0. */
static pl_shape suggest(pl_size size, pl_rates rates, size_t ranks, size_t width, size_t least) {
  for (; ranks <= MOST_RANKS_SUGGESTED; ranks *= 2) {
    pl_shape shape = pl_cost_choose(size, rates, ranks, (pl_shape){.width = width}, least);
    if (pl_cost_fits(pl_cost_of(size, shape, rates), rates)) return shape;
  }
  return (pl_shape){0};
}

static pl_status refuse(pl_error *err, pl_shape shape, pl_cost cost, pl_rates rates,
                        pl_shape better) {
  bool device = cost.device_bytes / rates.device_bytes > cost.host_bytes / rates.host_bytes;
  char advice[128] = "no grid would fit";
  if (better.k)
    snprintf(advice, sizeof advice,
             "--grid %zux%zu --block %zu would fit, on ranks that each have as much", better.k,
             better.s, better.width);
  return pl_fail(err, PL_FAILED,
                 "out of memory: on the grid %zux%zu with block %zu, a rank needs about %.3g GB of "
                 "%s memory and has %.3g GB; %s",
                 shape.k, shape.s, shape.width,
                 (device ? cost.device_bytes : cost.host_bytes) / 1e9, device ? "GPU" : "host",
                 (device ? rates.device_bytes : rates.host_bytes) / 1e9, advice);
}

pl_status pl_arrange(pl_system *system, size_t solutions, size_t *width) {
  pl_context *context = system->context;
  pl_shape fixed = {.k = context->options.grid_k, .width = *width};
  if (fixed.k && fixed.width % fixed.k)
    return pl_fail(&context->err, PL_BAD_INPUT,
                   "the checkpoint's block width %zu is not a multiple of the grid's K, %zu",
                   fixed.width, fixed.k);
  pl_size size = pl_size_of(system, solutions);
  pl_grid_broadcast(&context->grid, &size, sizeof size);
  pl_rates rates = pl_rates_of(context);
  size_t ranks = context->grid.ranks, least = pl_least_width(&system->field);
  pl_shape shape = pl_cost_choose(size, rates, ranks, fixed, least);
  pl_grid_broadcast(&context->grid, &shape, sizeof shape);
  pl_cost cost = pl_cost_of(size, shape, rates);
  if (!pl_cost_fits(cost, rates))
    refuse(&context->err, shape, cost, rates, suggest(size, rates, ranks, fixed.width, least));
  pl_grid_shape(&context->grid, shape.k);
  *width = shape.width;
  return pl_grid_agree(&context->grid);
}
