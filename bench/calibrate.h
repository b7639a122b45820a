/* The cost model's rates, from a few seconds of timing. */
#ifndef PL_BENCH_CALIBRATE_H
#define PL_BENCH_CALIBRATE_H

#include "lanczos/context.h"
#include "lanczos/cost.h"

typedef struct {
  pl_context *context;
  const pl_grid *world;    /* the context's ranks; it gets any failure */
  const pl_system *system; /* timed itself if it is small; may be NULL */
  const pl_field *f;
  pl_size size;
  pl_shape shape;
  bool network; /* time the exchanges too: the shape has as many ranks as the world */
} calibration;

/* Collective. Scales the rates to the context's device, by timing on every rank at once the work
 * that the shape gives it. */
void calibrate(pl_rates *rates, const calibration *c);

#endif
