/* The driver. The host chooses the pivots and inverts them: GMP is done with that in the time that
 * a GPU's thread takes for a few multiplications. */
#include "base/util.h"
#include "field/integer.h"
#include "gpu_dense/lu_kernels.h"

pl_status pl_lu_init(pl_lu *lu, pl_pool *pool, pl_device *device, const pl_lu_kernels *kernels,
                     const pl_field *f, size_t rows, size_t cols) {
  pl_memory own = device->is_gpu ? PL_DEVICE : PL_HOST;
  size_t square = rows == cols ? rows : 0;
  *lu = (pl_lu){.device = device, .kernels = kernels, .f = f, .one = {1}};
  pl_field_to_montgomery(f, lu->one, lu->one);
  lu->factors = pl_block_alloc(pool, own, f, rows, cols);
  lu->row_order = pl_alloc(pool, PL_HOST, rows, sizeof *lu->row_order);
  lu->col_order = pl_alloc(pool, PL_HOST, cols, sizeof *lu->col_order);
  if (device->is_gpu) lu->pipeline = pl_alloc(pool, PL_PINNED, 1, sizeof *lu->pipeline);
  lu->column = pl_block_alloc(pool, PL_HOST, f, rows, 1);
  lu->reciprocals = pl_block_alloc(pool, PL_HOST, f, pl_min(rows, cols), 1);
  lu->line = pl_block_alloc(pool, own, f, pl_max(rows, cols), 1);
  lu->excess = pl_block_alloc(pool, own, f, rows + cols, device->is_gpu ? 2 : 1);
  lu->triangles = pl_block_alloc(pool, own, f, square, square);
  lu->device_order = pl_alloc(pool, own, square, sizeof *lu->device_order);
  return pool->device->err->status;
}

static void swap_indices(size_t *order, size_t i, size_t j) {
  size_t kept = order[i];
  order[i] = order[j];
  order[j] = kept;
}

static void swap_rows(const pl_lu *lu, size_t i, size_t j) {
  if (i == j) return;
  pl_block a = lu->factors;
  pl_block_copy(lu->device, lu->line, pl_block_rows(a, i, 1));
  pl_block_copy(lu->device, pl_block_rows(a, i, 1), pl_block_rows(a, j, 1));
  pl_device_copy(lu->device, pl_at(a, j, 0), lu->line.data, pl_block_row_bytes(a));
  swap_indices(lu->row_order, i, j);
}

static void swap_cols(const pl_lu *lu, size_t i, size_t j) {
  if (i == j) return;
  pl_block a = lu->factors;
  pl_block_copy_cols(lu->device, lu->line, 0, a, i, 1);
  pl_block_copy_cols(lu->device, a, i, a, j, 1);
  pl_block_copy_cols(lu->device, a, j, pl_block_rows(lu->line, 0, a.rows), 0, 1);
  swap_indices(lu->col_order, i, j);
}

/* Brings a nonzero up to the corner from below it; false if there is none. */
static bool raise_pivot(const pl_lu *lu) {
  size_t k = lu->rank;
  pl_block below = pl_block_rows(lu->column, 0, lu->factors.rows - k);
  pl_block_copy_cols(lu->device, below, 0, pl_block_rows(lu->factors, k, below.rows), k, 1);
  pl_device_wait(lu->device);
  size_t row = pl_block_first_nonzero(lu->f, below, 0);
  if (row < below.rows) swap_rows(lu, k, k + row);
  return row < below.rows;
}

/* The inverse, in Montgomery form, of an element in that form. */
static void invert(const pl_field *f, pl_word *out, const pl_word *a) {
  pl_field_invert(f, out, a);
  pl_field_to_montgomery(f, out, out);
  pl_field_to_montgomery(f, out, out);
}

/* Factors the corner (a b; c d), where a ≠ 0, with one inversion; false if it is singular. */
static bool factor_corner(const pl_field *f, pl_lu_pivots *pivots, pl_block corner) {
  const pl_word *a = pl_at(corner, 0, 0), *b = pl_at(corner, 0, 1);
  const pl_word *c = pl_at(corner, 1, 0), *d = pl_at(corner, 1, 1);
  pl_word det[PL_MAX_WORDS], t[PL_MAX_WORDS];
  pl_field_mul_montgomery(f, det, a, d);
  pl_field_mul_montgomery(f, t, b, c);
  pl_field_sub(f, det, det, t);
  if (pl_field_is_zero(f, det)) return false;

  pl_field_mul_montgomery(f, t, a, det);
  invert(f, t, t);
  pl_field_mul_montgomery(f, pivots->r11, t, det); /* 1/a */
  pl_field_mul_montgomery(f, t, t, a);             /* 1/det */
  pl_field_mul_montgomery(f, pivots->r22, t, a);
  pl_field_mul_montgomery(f, pivots->r12, t, b);
  pl_field_negate(f, pivots->r12, pivots->r12);
  pl_field_mul_montgomery(f, pivots->l21, pivots->r11, c);
  return true;
}

/* Eliminates both pivots of the corner, or the first if there is no second. Returns the next. */
static pl_block step(pl_lu *lu, pl_block corner) {
  size_t k = lu->rank;
  pl_lu_pivots pivots = {.first = k, .count = 2};
  if (k + 1 < lu->reciprocals.rows && factor_corner(lu->f, &pivots, corner)) {
    pl_field_copy(lu->f, pl_at(lu->reciprocals, k + 1, 0), pivots.r22);
  } else {
    pivots.count = 1;
    invert(lu->f, pivots.r11, corner.data);
  }
  pl_field_copy(lu->f, pl_at(lu->reciprocals, k, 0), pivots.r11);
  lu->rank += pivots.count;
  return lu->kernels->eliminate(lu, &pivots);
}

/* A column without a pivot is zero from there down, and stays so: it is set aside at the end. */
static void eliminate_all(pl_lu *lu) {
  size_t cols = lu->factors.cols;
  pl_block corner = lu->kernels->look(lu);
  while (lu->rank < pl_min(lu->factors.rows, cols) && !lu->device->err->status) {
    if (!pl_field_is_zero(lu->f, corner.data)) {
      corner = step(lu, corner);
    } else {
      lu->kernels->look(lu); /* no line may move while it is owed an update */
      if (!raise_pivot(lu)) swap_cols(lu, lu->rank, --cols);
      corner = lu->kernels->look(lu);
    }
  }
}

size_t pl_lu_factor(pl_lu *lu, pl_block a) {
  pl_device *device = lu->device;
  lu->rank = 0;
  if (device->err->status) return 0;
  for (size_t i = 0; i < a.rows; i++) lu->row_order[i] = i;
  for (size_t j = 0; j < a.cols; j++) lu->col_order[j] = j;
  if (a.data != lu->factors.data) pl_block_copy(device, lu->factors, a);
  eliminate_all(lu);
  if (pl_lu_invertible(lu)) {
    pl_block_copy(device, lu->line, lu->reciprocals);
    pl_device_copy(device, lu->device_order, lu->row_order, a.rows * sizeof *lu->row_order);
  }
  lu->kernels->finish(lu);
  if (device->err->status) lu->rank = 0;
  return lu->rank;
}

bool pl_lu_solve(const pl_lu *lu, pl_block x, pl_block b) {
  if (!pl_lu_invertible(lu)) return false;
  if (!lu->device->err->status) lu->kernels->substitute(lu, x, b);
  return true;
}

bool pl_lu_invert(const pl_lu *lu, pl_block x) { return pl_lu_solve(lu, x, (pl_block){0}); }
