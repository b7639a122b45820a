#include "gpu_dense/eliminate.h"

#include <string.h>

#include "base/util.h"
#include "field/integer.h"

static size_t leading_column(const pl_field *f, pl_block a, size_t row) {
  size_t col = 0;
  while (col < a.cols && pl_field_is_zero(f, pl_at(a, row, col))) col++;
  return col;
}

/* Scales a row that is zero before `col` so that it has 1 there. */
static void normalise(const pl_field *f, pl_block a, size_t row, size_t col) {
  pl_word factor[PL_MAX_WORDS];
  pl_field_invert(f, factor, pl_at(a, row, col));
  pl_field_to_montgomery(f, factor, factor);
  for (size_t j = col; j < a.cols; j++)
    pl_field_mul_montgomery(f, pl_at(a, row, j), pl_at(a, row, j), factor);
}

/* Clears a[row, col] with a multiple of the pivot row, whose leading 1 is in that column. */
static void eliminate(const pl_field *f, pl_block a, size_t row, size_t pivot_row, size_t col) {
  if (pl_field_is_zero(f, pl_at(a, row, col))) return;
  pl_word factor[PL_MAX_WORDS], product[PL_MAX_WORDS];
  pl_field_to_montgomery(f, factor, pl_at(a, row, col));
  for (size_t j = col; j < a.cols; j++) {
    if (pl_field_is_zero(f, pl_at(a, pivot_row, j))) continue;
    pl_field_mul_montgomery(f, product, factor, pl_at(a, pivot_row, j));
    pl_field_sub(f, pl_at(a, row, j), pl_at(a, row, j), product);
  }
}

size_t pl_dense_independent_columns(pl_device *host, const pl_field *f, bool *independent,
                                    pl_block a) {
  memset(independent, 0, a.cols * sizeof *independent);
  pl_block basis = {.rows = pl_min(a.rows, a.cols), .cols = a.cols, .words = a.words};
  basis.data = pl_device_scratch(host, pl_block_bytes(basis) + basis.rows * sizeof(size_t));
  if (!basis.data) return 0;
  size_t *pivot = (size_t *)pl_at(basis, basis.rows, 0), rank = 0;

  for (size_t i = 0; i < a.rows && rank < basis.rows; i++) {
    memcpy(pl_at(basis, rank, 0), pl_at(a, i, 0), pl_block_row_bytes(a));
    for (size_t k = 0; k < rank; k++) eliminate(f, basis, rank, k, pivot[k]);
    size_t col = leading_column(f, basis, rank);
    if (col == a.cols) continue;
    normalise(f, basis, rank, col);
    independent[col] = true;
    pivot[rank++] = col;
  }
  return rank;
}
