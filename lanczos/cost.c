#include "lanczos/cost.h"

#include <math.h>

#include "base/cpu.h"
#include "base/util.h"
#include "lanczos/step.h"

enum {
  TILE_BYTES = 128,     /* of a source, that a product takes at a time */
  PASSES = 24,          /* over a block, in an iteration */
  DENSE_PRODUCTS = 3,   /* times width², for each row: two half Gram matrices and an update */
  ALGEBRA_PRODUCTS = 7, /* times width³, in the plan of a step */
};

/* The products of words that the host does in a second, on small matrices. */
static const double ALGEBRA_RATE = 1e9;

/* A wider block needs more memory, so it must gain this much. */
static const double LEAST_GAIN = 1.04;

pl_rates pl_rates_typical(const pl_device *device) {
  if (device->is_gpu) return (pl_rates){9.8e12, 64, 2.2e12, 5.5e12, 50e-6};
  double threads = device->threads, products = pl_cpu_features().ifma ? 3.5e9 : 0.8e9;
  return (pl_rates){60e9 * threads, 96, 16e9 * threads, products * threads, 2e-6 * (4 + threads)};
}

static double gathered_bytes(pl_size size, size_t cols, pl_rates rates) {
  size_t bytes = size.words * sizeof(pl_word), tile = TILE_BYTES / bytes, rest = cols % tile;
  double whole =
      (double)(cols - rest) / (double)tile * fmax((double)(tile * bytes), rates.least_gather);
  return whole + (rest ? fmax((double)(rest * bytes), rates.least_gather) : 0);
}

double pl_cost_iteration(pl_size size, pl_shape shape, pl_rates rates) {
  double ranks = (double)(shape.k * shape.s), w = (double)shape.width;
  double n = (double)size.unknowns, words = (double)size.words;
  double gathered = 2 * (double)size.nonzeros / (double)shape.s *
                    gathered_bytes(size, shape.width / shape.k, rates);
  double streamed = PASSES * n * w * words * sizeof(pl_word) / ranks;
  double products = (DENSE_PRODUCTS * n * w + 2 * (double)size.dense) * w * words * words / ranks;
  return rates.fixed + gathered / rates.gathered + streamed / rates.streamed +
         products / rates.products + ALGEBRA_PRODUCTS * w * w * w * words * words / ALGEBRA_RATE;
}

static double cost_of_column(pl_size size, pl_shape shape, pl_rates rates) {
  return pl_cost_iteration(size, shape, rates) / (double)shape.width;
}

size_t pl_cost_width(pl_size size, pl_shape shape, pl_rates rates, size_t least) {
  shape.width = shape.k * pl_clamp(pl_ceil_div(least, shape.k), 1, PL_MAX_BLOCK / shape.k);
  for (pl_shape wider = shape; (wider.width *= 2) <= PL_MAX_BLOCK;)
    if (LEAST_GAIN * cost_of_column(size, wider, rates) < cost_of_column(size, shape, rates))
      shape = wider;
  return shape.width;
}
