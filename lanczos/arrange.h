/* Fits a solve to the ranks: the grid, the block width, and whether there is memory for them. */
#ifndef PL_LANCZOS_ARRANGE_H
#define PL_LANCZOS_ARRANGE_H

#include "lanczos/context.h"
#include "lanczos/cost.h"

/* A block of width w breaks down about n/p^w times in a run, so small primes get wider ones. */
static inline bool pl_is_small_prime(const pl_field *f) { return f->bits <= 40; }
static inline size_t pl_least_width(const pl_field *f) { return pl_is_small_prime(f) ? 4 : 1; }

/* Before the matrix has been read. */
pl_size pl_size_of(const pl_system *system, size_t solutions);

/* Collective. Typical rates for the context's device, and the least memory that any rank has. */
pl_rates pl_rates_of(const pl_context *context);

/* Collective. Shapes the grid, and chooses the width if that is 0. */
pl_status pl_arrange(pl_system *system, size_t solutions, size_t *width);

#endif
