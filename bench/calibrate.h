/* The cost model's rates, from a few seconds of timing. */
#ifndef PL_BENCH_CALIBRATE_H
#define PL_BENCH_CALIBRATE_H

#include "lanczos/context.h"
#include "lanczos/cost.h"

/* Collective over `world`, which gets any failure. Scales the rates to the context's device, by
 * timing on every rank at once the columns that the shape gives it. It times `system` if that is
 * given and small, and otherwise a matrix of the model. */
void calibrate(pl_rates *rates, pl_context *context, const pl_system *system, const pl_field *f,
               pl_size size, pl_shape shape, const pl_grid *world);

#endif
