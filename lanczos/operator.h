/* The symmetric matrix B = D1·Mᵀ·D2·M·D1 on the grid, for one choice of the random diagonals.
 *
 * MᵀM alone can have a larger kernel than M, or be nilpotent: with i² = −1, think of the column and
 * the row (1, i). D2 mends the first fault and D1 the second, except with a probability that
 * shrinks with p.
 *
 * A "share" is this rank's rows of a block of n, padded with zeros as mpi/grid.h says. Functions
 * that return a status are collective, and the status is agreed. */
#ifndef PL_LANCZOS_OPERATOR_H
#define PL_LANCZOS_OPERATOR_H

#include "lanczos/context.h"
#include "lanczos/cost.h"
#include "mpi/exchange.h"

/* The independent random streams of one attempt. */
typedef enum {
  PL_KEY_D1,
  PL_KEY_D2,
  PL_KEY_KERNEL,
  PL_KEY_FILLER,
  PL_KEY_CHECK,
  PL_KEY_CERTIFICATE
} pl_key;

/* This rank's rows of M, on its device. */
typedef struct {
  pl_product *product;
  pl_panel panel;
  size_t first_row, rows;
  uint64_t matrix_hash;
} pl_resident;

typedef struct {
  pl_system *system;
  pl_context *context;
  const pl_field *f;
  struct pl_guard *guard;
  pl_resident strip;
  uint64_t seed;
  size_t n, share, width;

  const uint32_t *d1, *d2; /* on the device: all of D1, and the strip's part of D2 */
  pl_block image;          /* the strip's rows of D2·M·D1·V, for the columns of one product */
  size_t parts;            /* of a block's columns: one travels while another is multiplied */
  pl_exchange exchange[PL_MOST_PARTS];
} pl_operator;

/* The columns that a rank multiplies at a time. Not collective. */
size_t pl_operator_columns(const pl_system *system, size_t width);

/* The pool is on the context's device. */
pl_status pl_operator_init(pl_operator *op, pl_pool *pool, pl_system *system,
                           struct pl_guard *guard, pl_resident strip, size_t width, uint64_t seed);

uint64_t pl_operator_key(const pl_operator *op, pl_key key);

/* out = D2·strip·in, or D1·stripᵀ·in, on the device. Not collective. */
void pl_operator_multiply(const pl_operator *op, pl_direction direction, pl_block out, pl_block in);

/* out = B·in, for shares of `width` columns on the device, which may be the same block. Collective;
 * it only queues the work. */
void pl_operator_apply(pl_operator *op, pl_block out, pl_block in);

/* The remaining functions take blocks on the host, with any number of columns. No check covers
 * their products, so each is formed twice, and a difference is a fault. */

/* A zeroed share. Not collective. */
pl_block pl_operator_share(const pl_operator *op, pl_pool *pool, size_t cols);

/* Fills a share from the random block that the key names. Not collective. */
void pl_operator_random(const pl_operator *op, pl_block share, uint64_t key);

/* out = B·in, for shares. */
pl_status pl_operator_apply_host(pl_operator *op, pl_block out, pl_block in);

/* The share `out` = D1·Mᵀ·D2·b, for a whole b. */
pl_status pl_operator_project(pl_operator *op, pl_block out, pl_block b);

/* `*out` = D1·share, whole on every rank: from B's unknowns back to M's. */
pl_status pl_operator_lift(const pl_operator *op, pl_pool *pool, pl_block *out, pl_block share);

/* Multiplies by the diagonal PL_KEY_D1 or PL_KEY_D2, from its entry `first` on. Not collective. */
void pl_operator_scale(const pl_operator *op, pl_block b, pl_key diagonal, size_t first);

#endif
