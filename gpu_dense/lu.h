/* LU with pivoting, for a matrix of any shape and rank, on the GPU or the CPU. Two pivots are
 * eliminated at a time, so that the rank-2 update takes one Winograd multiplication an entry.
 *
 * Plain residues go in and come out, and every block is in the device's memory. After
 * pl_lu_init, nothing here allocates or uses the device's scratch. */
#ifndef PL_GPU_DENSE_LU_H
#define PL_GPU_DENSE_LU_H

#include "field/block.h"

typedef struct pl_lu_kernels pl_lu_kernels;
extern const pl_lu_kernels pl_lu_cpu, pl_lu_gpu;

typedef struct {
  /* P·A·Q = L·U. L lies below the diagonal of `factors`, without its ones, and U on and above it;
   * all is zero where both the row and the column are `rank` or more. Entry (i, j) of P·A·Q is
   * A[row_order[i], col_order[j]]. Q = 1 if the columns of A are independent. */
  pl_block factors;
  size_t rank;
  size_t *row_order, *col_order; /* on the host */

  /* The rest is working space, described in lu_kernels.h. */
  pl_device *device;
  const pl_lu_kernels *kernels;
  const pl_field *f;
  pl_word one[PL_MAX_WORDS];
  struct pl_lu_pipeline *pipeline;
  pl_block column, reciprocals;     /* on the host */
  pl_block line, excess, triangles; /* on the device */
  size_t *device_order;
} pl_lu;

/* Makes room for matrices of that shape. For a GPU, the pool must be on it. */
pl_status pl_lu_init(pl_lu *lu, pl_pool *pool, pl_device *device, const pl_lu_kernels *kernels,
                     const pl_field *f, size_t rows, size_t cols);

/* Factors a, which may be lu->factors, and returns its rank; 0 after a failure. The host works
 * along with the device, though the last steps may still be queued when this returns. */
size_t pl_lu_factor(pl_lu *lu, pl_block a);

/* These queue x = A⁻¹·b, for any number of columns, and x = A⁻¹, for the A that was factored last.
 * If it is singular or not square they return false, and leave x alone. x does not overlap b. */
bool pl_lu_solve(const pl_lu *lu, pl_block x, pl_block b);
bool pl_lu_invert(const pl_lu *lu, pl_block x);

#endif
