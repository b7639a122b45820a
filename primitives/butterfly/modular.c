/* Butterflies over a prime field on the CPU. With roots they are Cooley and Tukey's, which leave
 * a row in bit-reversed order; modular.cu has the same scheme. */
#include "field/integer.h"
#include "field/vector.h"
#include "primitives/butterfly/kernels.h"
#include "primitives/butterfly/sweep.h"

typedef struct {
  const pl_field *f;
  pl_word *data;
  const pl_word *roots;
  size_t length;
} transform;

static void butterflies(const void *job, unsigned stage, size_t begin, size_t end) {
  const transform *t = job;
  const size_t words = t->f->words;
  for (size_t pair = begin; pair < end; pair++) {
    pl_word *a = t->data + pl_lower_index(pair, stage) * words, *b = a + (words << stage);
    pl_word twisted[PL_MAX_WORDS];
    size_t root = t->roots ? (pair & (t->length / 2 - 1)) >> stage : 0;
    if (root)
      pl_field_mul_montgomery(t->f, twisted, b, t->roots + root * words);
    else
      pl_field_copy(t->f, twisted, b);
    pl_field_sub(t->f, b, a, twisted);
    pl_field_add(t->f, a, a, twisted);
  }
}

/* Each of these is its own inverse. */
typedef size_t permutation(size_t column, size_t length);

static size_t negated(size_t column, size_t length) { return (length - column) & (length - 1); }

static size_t reversed(size_t column, size_t length) {
  uint32_t x = __builtin_bswap32((uint32_t)column);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  return x * length >> 32;
}

static void permute(pl_device *device, const transform *t, size_t total, permutation *partner) {
  const size_t words = t->f->words;
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_WORK)
  for (size_t i = 0; i < total; i++) {
    size_t column = i & (t->length - 1), j = i - column + partner(column, t->length);
    for (size_t w = 0; i < j && w < words; w++) {
      pl_word kept = t->data[i * words + w];
      t->data[i * words + w] = t->data[j * words + w];
      t->data[j * words + w] = kept;
    }
  }
}

static void divide_by_length(pl_device *device, const transform *t, size_t total) {
  pl_word factor[PL_MAX_WORDS];
  pl_field_set_int(t->f, factor, (long)t->length);
  pl_field_invert(t->f, factor, factor);
  pl_field_to_montgomery(t->f, factor, factor);
  pl_products_cpu(device, t->f, t->data, t->data, factor, 0, total);
}

void pl_modular_cpu(pl_device *device, const pl_field *f, pl_word *data, pl_shape rows,
                    const pl_word *roots, bool inverse) {
  const transform t = {f, data, roots, rows.length};
  const size_t total = pl_entries(rows);
  pl_sweep_down(device, (pl_sweep){butterflies, &t, total, pl_field_bytes(f), pl_log(rows.length)});
  if (roots) permute(device, &t, total, reversed);
  if (roots && inverse) permute(device, &t, total, negated);
  if (inverse) divide_by_length(device, &t, total);
}

void pl_products_cpu(pl_device *device, const pl_field *f, pl_word *out, const pl_word *a,
                     const pl_word *b, size_t b_step, size_t count) {
#pragma omp parallel for num_threads(device->threads) if (count > PL_PARALLEL_WORK)
  for (size_t i = 0; i < count; i++)
    pl_field_mul_montgomery(f, out + i * f->words, a + i * f->words, b + i * b_step * f->words);
}
