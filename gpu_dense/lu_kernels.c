#include "gpu_dense/lu_kernels.h"

#include "base/util.h"
#include "field/vector.h"

static const pl_word one[PL_MAX_WORDS] = {1};

/* The second entry of a row's pair, and of a column's. */
static const pl_word *l2(pl_block a, const pl_lu_pivots *pivots, size_t row) {
  return pivots->count == 2 ? pl_at(a, row, pivots->first + 1) : pl_zero;
}

static const pl_word *u2(pl_block a, const pl_lu_pivots *pivots, size_t col) {
  return pivots->count == 2 ? pl_at(a, pivots->first + 1, col) : pl_zero;
}

static void divide_row(const pl_lu *lu, const pl_lu_pivots *pivots, size_t row) {
  const pl_field *f = lu->f;
  pl_word *first = pl_at(lu->factors, row, pivots->first), *second = first + f->words;
  if (pivots->count == 2) {
    pl_acc acc = {0};
    pl_acc_addmul(f, &acc, first, pivots->r12);
    pl_acc_addmul(f, &acc, second, pivots->r22);
    pl_acc_reduce(f, second, &acc);
  }
  pl_field_mul_montgomery(f, first, first, pivots->r11);
  pl_field_mul_montgomery(f, pl_at(lu->excess, row, 0), first, l2(lu->factors, pivots, row));
}

static void divide_column(const pl_lu *lu, const pl_lu_pivots *pivots, size_t col) {
  const pl_field *f = lu->f;
  pl_block a = lu->factors;
  pl_word *first = pl_at(a, pivots->first, col), product[PL_MAX_WORDS];
  if (pivots->count == 2) {
    pl_word *second = pl_at(a, pivots->first + 1, col);
    pl_field_mul_montgomery(f, product, first, pivots->l21);
    pl_field_sub(f, second, second, product);
  }
  pl_field_mul_montgomery(f, pl_at(lu->excess, a.rows + col, 0), first, u2(a, pivots, col));
}

static void update_row(const pl_lu *lu, const pl_lu_pivots *pivots, size_t row) {
  const pl_field *f = lu->f;
  pl_block a = lu->factors;
  size_t k = pivots->first;
  for (size_t col = k + pivots->count; col < a.cols; col++) {
    pl_word x[PL_MAX_WORDS], y[PL_MAX_WORDS], *entry = pl_at(a, row, col);
    pl_field_add(f, x, pl_at(a, row, k), u2(a, pivots, col));
    pl_field_add(f, y, l2(a, pivots, row), pl_at(a, k, col));
    pl_field_mul_montgomery(f, x, x, y);
    pl_field_add(f, entry, entry, pl_at(lu->excess, row, 0));
    pl_field_add(f, entry, entry, pl_at(lu->excess, a.rows + col, 0));
    pl_field_sub(f, entry, entry, x);
  }
}

/* Calls work(lu, argument, i) for each i from `first` up to `end`, where one call takes `cost`
 * products. An OpenMP region is not free even on one thread, and the solver's matrices are tiny. */
static void for_each(const pl_lu *lu, void (*work)(const pl_lu *, const void *, size_t),
                     const void *argument, size_t first, size_t end, size_t cost) {
  if ((end - first) * cost <= PL_PARALLEL_WORK) {
    for (size_t i = first; i < end; i++) work(lu, argument, i);
    return;
  }
#pragma omp parallel for num_threads(lu->device->threads)
  for (size_t i = first; i < end; i++) work(lu, argument, i);
}

static void eliminate_row(const pl_lu *lu, const void *pivots, size_t row) {
  divide_row(lu, pivots, row);
  update_row(lu, pivots, row);
}

static pl_block corner_at(pl_block a, size_t k) {
  if (k < pl_min(a.rows, a.cols)) a.data = pl_at(a, k, k);
  return a;
}

static pl_block look(const pl_lu *lu) { return corner_at(lu->factors, lu->rank); }

static pl_block eliminate(const pl_lu *lu, const pl_lu_pivots *pivots) {
  pl_block a = lu->factors;
  size_t k = pivots->first, next = k + pivots->count;
  if (pivots->count == 2) pl_field_copy(lu->f, pl_at(a, k + 1, k), pivots->l21);
  for (size_t col = k + 1; col < a.cols; col++) divide_column(lu, pivots, col);
  for_each(lu, eliminate_row, pivots, next, a.rows, a.cols - next);
  return corner_at(a, next);
}

static void finish_row(const pl_lu *lu, const void *unused, size_t row) {
  (void)unused;
  const pl_field *f = lu->f;
  pl_block a = lu->factors;
  for (size_t col = 0; pl_lu_invertible(lu) && col < a.cols; col++) {
    pl_word *out = pl_at(lu->triangles, row, col);
    pl_field_negate(f, out, pl_at(a, row, col));
    if (col >= row)
      pl_field_mul_montgomery(f, out, col == row ? one : out, pl_at(lu->line, row, 0));
  }
  for (size_t col = 0; col < pl_min(row, lu->rank); col++)
    pl_field_mul_montgomery(f, pl_at(a, row, col), pl_at(a, row, col), one);
}

static void finish(const pl_lu *lu) {
  for_each(lu, finish_row, NULL, 0, lu->factors.rows, lu->factors.cols);
}

/* out = Σ triangles[row, k]·x[k, col], for k from `first` up to `end`. */
static void dot(const pl_lu *lu, pl_word *out, size_t row, pl_block x, size_t col, size_t first,
                size_t end) {
  pl_acc acc = {0};
  for (size_t k = first; k < end; k++)
    pl_acc_addmul(lu->f, &acc, pl_at(lu->triangles, row, k), pl_at(x, k, col));
  pl_acc_reduce(lu->f, out, &acc);
}

typedef struct {
  pl_block x, b;
} sides;

/* The forward sweep skips leading zeros, which saves a third of an inverse. */
static void substitute_column(const pl_lu *lu, const void *argument, size_t col) {
  const pl_field *f = lu->f;
  pl_block x = ((const sides *)argument)->x, b = ((const sides *)argument)->b;
  for (size_t i = 0; i < x.rows; i++) {
    size_t from = lu->device_order[i];
    pl_field_copy(f, pl_at(x, i, col), b.data ? pl_at(b, from, col) : from == col ? one : pl_zero);
  }
  size_t first = pl_block_first_nonzero(f, x, col);
  for (size_t i = first + 1; i < x.rows; i++) {
    pl_word sum[PL_MAX_WORDS];
    dot(lu, sum, i, x, col, first, i);
    pl_field_add(f, pl_at(x, i, col), pl_at(x, i, col), sum);
  }
  for (size_t i = x.rows; i--;) dot(lu, pl_at(x, i, col), i, x, col, i, x.rows);
}

static void substitute(const pl_lu *lu, pl_block x, pl_block b) {
  for_each(lu, substitute_column, &(sides){x, b}, 0, x.cols, x.rows * x.rows);
}

const pl_lu_kernels pl_lu_cpu = {look, eliminate, finish, substitute};
