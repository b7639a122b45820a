#include "field/vector.h"

#include "base/random.h"

void pl_vector_scale_cpu(pl_device *device, const pl_field *f, pl_block out, pl_block in,
                         const uint32_t *diagonal) {
  if (device->err->status) return;
#pragma omp parallel for num_threads(device->threads) if (in.rows * in.cols > PL_PARALLEL_WORK)
  for (size_t i = 0; i < in.rows; i++) {
    for (size_t j = 0; j < in.cols; j++) {
      int64_t sums[PL_MAX_LIMBS];
      for (size_t l = 0; l < 2 * f->words; l++) sums[l] = pl_limb(pl_at(in, i, j), l);
      pl_field_fold(f, pl_at(out, i, j), sums, diagonal[i]);
    }
  }
}

void pl_vector_sum_cpu(pl_device *device, const pl_field *f, pl_block out, pl_block parts) {
  if (device->err->status) return;
#pragma omp parallel for num_threads(device->threads) if (parts.rows * out.cols > PL_PARALLEL_WORK)
  for (size_t i = 0; i < out.rows; i++) {
    for (size_t j = 0; j < out.cols; j++) {
      pl_word sum[PL_MAX_WORDS] = {0};
      for (size_t row = i; row < parts.rows; row += out.rows)
        pl_field_add(f, sum, sum, pl_at(parts, row, j));
      pl_field_copy(f, pl_at(out, i, j), sum);
    }
  }
}

void pl_diagonal_random(const pl_field *f, uint32_t *out, size_t count, size_t first,
                        uint64_t key) {
  uint64_t choices = f->bits > 32 ? UINT32_MAX : f->p[0] - 1;
  for (size_t i = 0; i < count; i++) out[i] = (uint32_t)(1 + pl_random(key, first + i) % choices);
}
