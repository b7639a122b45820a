/* What the LU driver asks of the hardware.
 *
 * The plain entries of A are taken for the Montgomery form of A/R. That has the same L, so with no
 * conversion on the way in, elimination leaves U plain and L in Montgomery form. */
#ifndef PL_GPU_DENSE_LU_KERNELS_H
#define PL_GPU_DENSE_LU_KERNELS_H

#include "gpu_dense/lu.h"

/* A window is the leading entries of what is left to eliminate: enough to work out, on the host,
 * the 2 × 2 corner that a step will leave. */
enum { PL_LU_WINDOW = 4 };

typedef struct {
  pl_word entries[PL_LU_WINDOW * PL_LU_WINDOW * PL_MAX_WORDS];
  unsigned arrived;
} __attribute__((aligned(64))) pl_lu_window;

/* What a GPU's steps keep between them, in pinned memory. */
struct pl_lu_pipeline {
  pl_lu_window windows[2]; /* the host reads windows[turn] while the GPU fills the other */
  size_t turn;
  /* Entries whose row and column are `edge` or more are owed the pivots from `owed` on. */
  size_t owed, edge;
};

/* One or two pivots, from row and column `first` on, whose block is L₁₁·U₁₁. With one, the second
 * entry of every pair is taken as zero. */
typedef struct {
  size_t first, count;
  pl_word r11[PL_MAX_WORDS], r12[PL_MAX_WORDS], r22[PL_MAX_WORDS]; /* U₁₁⁻¹ */
  pl_word l21[PL_MAX_WORDS];
} pl_lu_pivots;

/* A corner is a view on the host whose first 2 × 2 entries are those of what is left to eliminate,
 * as far as that has any. It lasts until the next call. */
struct pl_lu_kernels {
  /* Brings all of `factors` up to date, and returns the corner at `rank`. */
  pl_block (*look)(const pl_lu *lu);

  /* Turns the pair that each later row has in the pivots' columns into (l₁, l₂), by U₁₁⁻¹, and
   * that of each later column into (u₁, u₂), by L₁₁⁻¹. Keeps l₁l₂ for each row and then u₁u₂ for
   * each column in `excess`. Subtracts (l₁ + u₂)(l₂ + u₁) − l₁l₂ − u₁u₂ from each entry that is
   * left, now or later, and returns the new corner. */
  pl_block (*eliminate)(const pl_lu *lu, const pl_lu_pivots *pivots);

  /* Makes L plain. For an invertible matrix, given R²/u_ii in `line`, also fills `triangles` with
   * the Montgomery form of −l_ij below the diagonal, 1/u_ii on it and −u_ij/u_ii above it. Then an
   * unknown is one dot product in each sweep, with one reduction. */
  void (*finish)(const pl_lu *lu);

  /* x = U⁻¹·L⁻¹·P·b, from `triangles` and `device_order`. A b without data is the identity. */
  void (*substitute)(const pl_lu *lu, pl_block x, pl_block b);
};

static inline bool pl_lu_invertible(const pl_lu *lu) {
  return lu->rank == lu->factors.rows && lu->rank == lu->factors.cols;
}

/* The first two of pl_lu_gpu, which have a file of their own. */
pl_block pl_lu_look_gpu(const pl_lu *lu);
pl_block pl_lu_eliminate_gpu(const pl_lu *lu, const pl_lu_pivots *pivots);

#endif
