#include <string.h>

#include "base/util.h"
#include "field/dots.h"
#include "field/vector.h"
#include "gpu_dense/dense.h"
#include "gpu_dense/gram_sums.h"

/* Rows that stay in cache while all sums run over them. Even, so that no pair is split. */
enum { TILE_ROWS = 256 };

static const pl_word *at_or_zero(pl_block b, size_t row, size_t col) {
  return row < b.rows && col < b.cols ? pl_at(b, row, col) : pl_zero;
}

static void add_naive(const pl_field *f, pl_word *sum, pl_block a, pl_block b, pl_gram_pair pair) {
  pl_factors terms[TILE_ROWS / PL_LANES];
  for (size_t i = 0; i < a.rows; i++)
    pl_factors_set(terms, i, pl_at(a, i, pair.left), pl_at(b, i, pair.right));
  pl_dot_add(f, sum, terms, a.rows);
}

static void add_winograd(const pl_field *f, pl_word *sum, pl_block a, pl_block b,
                         pl_gram_pair pair) {
  pl_acc acc;
  pl_acc_clear(f, &acc);
  pl_word x[PL_MAX_WORDS], y[PL_MAX_WORDS];
  for (size_t i = 0; i < a.rows; i += 2) {
    pl_field_add(f, x, at_or_zero(a, i, pair.left), at_or_zero(b, i + 1, pair.right));
    pl_field_add(f, y, at_or_zero(a, i + 1, pair.left), at_or_zero(b, i, pair.right));
    pl_acc_addmul(f, &acc, x, y);
  }
  pl_acc_reduce(f, x, &acc);
  pl_field_add(f, sum, sum, x);
}

/* Row `slab` of `partial` = the sums, divided by R, over that share of the tiles. */
static void sum_slab(const pl_field *f, pl_block partial, size_t slab, const pl_gram *gram,
                     pl_gram_sums sums) {
  size_t rows = gram->left.rows, tiles = pl_ceil_div(rows, TILE_ROWS);
  memset(pl_at(partial, slab, 0), 0, pl_block_row_bytes(partial));
  for (size_t t = tiles * slab / partial.rows; t < tiles * (slab + 1) / partial.rows; t++) {
    size_t first = t * TILE_ROWS, count = pl_min(TILE_ROWS, rows - first);
    pl_block a = pl_block_rows(gram->left, first, count);
    pl_block b = pl_block_rows(gram->right, first, count);
    for (size_t s = 0; s < partial.cols; s++)
      (sums.winograd ? add_winograd : add_naive)(f, pl_at(partial, slab, s), a, b,
                                                 pl_gram_pair_of(sums, s));
  }
}

static void write_entries(const pl_field *f, pl_block out, pl_block total, pl_gram_sums sums) {
  for (size_t s = 0; s < pl_gram_entries(sums); s++) {
    pl_gram_pair pair = pl_gram_pair_of(sums, s);
    pl_word *entry = pl_at(out, pair.left, pair.right), *sum = pl_at(total, 0, s);
    if (sums.winograd) {
      pl_field_sub(f, sum, sum, pl_at(total, 0, pl_gram_left_excess(sums, pair)));
      pl_field_sub(f, sum, sum, pl_at(total, 0, pl_gram_right_excess(sums, pair)));
    }
    pl_field_to_montgomery(f, entry, sum);
    if (sums.symmetric) pl_field_copy(f, pl_at(out, pair.right, pair.left), entry);
  }
}

static void gram_of_left(pl_device *device, const pl_field *f, pl_block out, pl_gram gram) {
  pl_gram_sums sums = {out.rows, out.cols, gram.symmetric,
                       pl_dense_use_winograd(device, gram.method, f, out, gram.left.rows)};
  size_t count = pl_gram_count(sums);
  size_t slabs = gram.left.rows * count > PL_PARALLEL_WORK ? (size_t)device->threads : 1;
  pl_block partial = {.rows = slabs, .cols = count, .words = f->words};
  partial.data = pl_device_scratch(device, pl_block_bytes(partial));
  if (!partial.data) return;

#pragma omp parallel for num_threads(device->threads) if (slabs > 1)
  for (size_t slab = 0; slab < slabs; slab++) sum_slab(f, partial, slab, &gram, sums);

  pl_block total = pl_block_rows(partial, 0, 1);
  pl_vector_sum_cpu(device, f, total, partial);
  write_entries(f, out, total, sums);
}

void pl_dense_gram_cpu(pl_device *device, const pl_field *f, pl_block out, pl_gram gram) {
  pl_dense_gram_apart(gram_of_left, device, f, out, gram);
}
