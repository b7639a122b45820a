#include "base/util.h"
#include "field/dots.h"
#include "field/vector.h"
#include "gpu_dense/dense.h"

/* An index past the end gives zero, which completes an odd last pair. */
static const pl_word *left_at(const pl_update *u, size_t row, size_t k) {
  if (k < u->left.cols) return pl_at(u->left, row, k);
  return k < u->right.rows ? pl_at(u->more, row, k - u->left.cols) : pl_zero;
}

static const pl_word *right_at(const pl_update *u, size_t k, size_t col) {
  return k < u->right.rows ? pl_at(u->right, k, col) : pl_zero;
}

/* The entries from `first` on, counted row by row: one for each lane. */
static void update_naive(const pl_field *f, pl_block out, const pl_update *u, size_t first) {
  size_t lanes = pl_min(PL_LANES, out.rows * out.cols - first), done = 0;
  do {
    size_t count = pl_min(PL_MOST_TERMS, u->right.rows - done);
    pl_factors terms[PL_MOST_TERMS];
    for (size_t l = 0, row = first / out.cols, col = first % out.cols; l < lanes; l++) {
      for (size_t k = 0; k < count; k++) {
        terms[k].a[l] = left_at(u, row, done + k);
        terms[k].b[l] = pl_at(u->right, done + k, col);
      }
      if (++col == out.cols) row++, col = 0;
    }
    pl_lanes sums;
    pl_dots(f, &sums, lanes, terms, count);
    for (size_t l = 0; l < lanes; l++) {
      pl_word *entry = pl_at(out, 0, first + l);
      pl_field_add(f, entry, sums.lane[l], u->accumulate || done ? entry : pl_zero);
    }
    done += count;
  } while (done < u->right.rows);
}

/* Σ(a₁ + b₂)(a₂ + b₁) over the pairs. */
static void dot_winograd(const pl_field *f, pl_word *out, const pl_update *u, size_t row,
                         size_t col) {
  pl_acc acc;
  pl_acc_clear(f, &acc);
  pl_word x[PL_MAX_WORDS], y[PL_MAX_WORDS];
  for (size_t k = 0; k < u->right.rows; k += 2) {
    pl_field_add(f, x, left_at(u, row, k), right_at(u, k + 1, col));
    pl_field_add(f, y, left_at(u, row, k + 1), right_at(u, k, col));
    pl_acc_addmul(f, &acc, x, y);
  }
  pl_acc_reduce(f, out, &acc);
}

static void row_excess(const pl_field *f, pl_word *out, const pl_update *u, size_t row) {
  pl_acc acc;
  pl_acc_clear(f, &acc);
  for (size_t k = 0; k + 1 < u->right.rows; k += 2)
    pl_acc_addmul(f, &acc, left_at(u, row, k), left_at(u, row, k + 1));
  pl_acc_reduce(f, out, &acc);
}

static void column_excess(const pl_field *f, pl_word *out, const pl_update *u, size_t col) {
  pl_acc acc;
  pl_acc_clear(f, &acc);
  for (size_t k = 0; k + 1 < u->right.rows; k += 2)
    pl_acc_addmul(f, &acc, pl_at(u->right, k, col), pl_at(u->right, k + 1, col));
  pl_acc_reduce(f, out, &acc);
}

/* One row. `excess` is the row of Σb₁b₂. */
static void update_winograd(const pl_field *f, pl_block out, const pl_update *u,
                            const pl_word *excess, size_t row) {
  pl_word own_excess[PL_MAX_WORDS], sum[PL_MAX_WORDS];
  row_excess(f, own_excess, u, row);
  for (size_t col = 0; col < out.cols; col++) {
    dot_winograd(f, sum, u, row, col);
    pl_field_sub(f, sum, sum, own_excess);
    pl_field_sub(f, sum, sum, excess + col * f->words);
    pl_field_add(f, pl_at(out, row, col), sum, u->accumulate ? pl_at(out, row, col) : pl_zero);
  }
}

void pl_dense_update_cpu(pl_device *device, const pl_field *f, pl_block out, pl_update update) {
  size_t inner = update.right.rows, entries = out.rows * out.cols;
  pl_block plain = update.right;
  update.right.data = pl_device_scratch(device, (inner + 1) * pl_block_row_bytes(plain));
  if (!update.right.data) return;
  for (size_t i = 0; i < inner * out.cols; i++)
    pl_field_to_montgomery(f, pl_at(update.right, 0, i), pl_at(plain, 0, i));

  if (pl_dense_use_winograd(device, update.method, f, out, inner)) {
    pl_word *excess = pl_at(update.right, inner, 0);
    for (size_t col = 0; col < out.cols; col++)
      column_excess(f, excess + col * f->words, &update, col);
#pragma omp parallel for num_threads(device->threads) if (entries * inner > PL_PARALLEL_WORK)
    for (size_t row = 0; row < out.rows; row++) update_winograd(f, out, &update, excess, row);
  } else {
#pragma omp parallel for num_threads(device->threads) if (entries * inner > PL_PARALLEL_WORK)
    for (size_t first = 0; first < entries; first += PL_LANES) update_naive(f, out, &update, first);
  }
}
