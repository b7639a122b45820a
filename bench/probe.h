/* A system on its context's grid, set up as for a solve, so that its steps can be timed. */
#ifndef PL_BENCH_PROBE_H
#define PL_BENCH_PROBE_H

#include "lanczos/guard.h"
#include "lanczos/operator.h"

typedef struct {
  pl_context *context;
  pl_pool pool; /* on the device */
  pl_guard guard;
  pl_operator op;
  size_t layout_bytes; /* of the strip on the device, without the scratch space */
  pl_block random;     /* on the host: the columns of one product */
  pl_block in, out;    /* on the device: the same, and room for a product */
  pl_direction direction;
} probe;

/* Close it even if this fails. */
pl_status probe_open(probe *p, pl_system *system, size_t width);
void probe_close(probe *p);

/* Of one product, which is left in `out`, with D2 or D1 as its diagonal. */
double probe_product_seconds(probe *p, pl_direction direction);

/* Of all the products in an iteration, without its exchanges. */
double probe_sparse_seconds(probe *p);

/* Collective. Of one iteration from the random block, whose state the guard is left with. */
double probe_iteration_seconds(probe *p);

#endif
