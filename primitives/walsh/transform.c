/* The Walsh transform of numbers on the CPU. Stages run from the lowest up, as they do on a GPU, so
 * that floats are rounded alike. */
#include "primitives/butterfly/sweep.h"
#include "primitives/walsh/boolean.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
  pl_walsh_type type;
  void *data;
  bool inverse;
} transform;

/* Integers are unsigned here, to wrap around. The inverse finds (a − b)/2 without overflow. */
ALWAYS_INLINE void int32_butterfly(uint32_t *a, uint32_t *b, bool inverse) {
  uint32_t difference = inverse ? (uint32_t)(((int32_t)*a >> 1) - ((int32_t)*b >> 1)) : *a - *b;
  *a = inverse ? *a - difference : *a + *b;
  *b = difference;
}

ALWAYS_INLINE void int64_butterfly(uint64_t *a, uint64_t *b, bool inverse) {
  uint64_t difference = inverse ? (uint64_t)(((int64_t)*a >> 1) - ((int64_t)*b >> 1)) : *a - *b;
  *a = inverse ? *a - difference : *a + *b;
  *b = difference;
}

ALWAYS_INLINE void float_butterfly(float *a, float *b, bool inverse) {
  float scale = inverse ? 0.5F : 1, difference = (*a - *b) * scale;
  *a = (*a + *b) * scale;
  *b = difference;
}

ALWAYS_INLINE void butterfly(transform t, size_t a, size_t b) {
  if (t.type == PL_WALSH_INT32)
    int32_butterfly((uint32_t *)t.data + a, (uint32_t *)t.data + b, t.inverse);
  else if (t.type == PL_WALSH_INT64)
    int64_butterfly((uint64_t *)t.data + a, (uint64_t *)t.data + b, t.inverse);
  else
    float_butterfly((float *)t.data + a, (float *)t.data + b, t.inverse);
}

/* Where a group is shorter than a vector, the vectors run across groups. */
ALWAYS_INLINE void short_groups(transform t, size_t half, size_t begin, size_t end) {
#pragma omp simd
  for (size_t group = begin / half; group < end / half; group++)
#pragma GCC unroll 2
    for (size_t i = 0; i < half; i++)
      butterfly(t, 2 * half * group + i, 2 * half * group + half + i);
}

ALWAYS_INLINE void long_groups(transform t, unsigned stage, size_t begin, size_t end) {
  const size_t half = pl_power(stage), run = pl_min(half, end - begin);
  for (size_t pair = begin; pair < end; pair += run) {
    const size_t lower = pl_lower_index(pair, stage);
#pragma omp simd
    for (size_t i = lower; i < lower + run; i++) butterfly(t, i, i + half);
  }
}

ALWAYS_INLINE void any_groups(transform t, unsigned stage, size_t begin, size_t end) {
  switch (stage) {
    case 0: short_groups(t, 1, begin, end); break;
    case 1: short_groups(t, 2, begin, end); break;
    default: long_groups(t, stage, begin, end);
  }
}

/* These two make the direction and the type constants, so that each pair has loops of its own. */
ALWAYS_INLINE void of_type(pl_walsh_type type, const transform *t, unsigned stage, size_t begin,
                           size_t end) {
  if (t->inverse)
    any_groups((transform){type, t->data, true}, stage, begin, end);
  else
    any_groups((transform){type, t->data, false}, stage, begin, end);
}

static void butterflies(const void *job, unsigned stage, size_t begin, size_t end) {
  switch (((const transform *)job)->type) {
    case PL_WALSH_INT32: of_type(PL_WALSH_INT32, job, stage, begin, end); break;
    case PL_WALSH_INT64: of_type(PL_WALSH_INT64, job, stage, begin, end); break;
    case PL_WALSH_FLOAT: of_type(PL_WALSH_FLOAT, job, stage, begin, end); break;
  }
}

void pl_walsh_cpu(pl_device *device, pl_walsh_type type, void *data, pl_shape rows, bool inverse) {
  const transform t = {type, data, inverse};
  pl_sweep_up(device, (pl_sweep){butterflies, &t, pl_entries(rows), type == PL_WALSH_INT64 ? 8 : 4,
                                 pl_log(rows.length)});
}

void pl_signs_cpu(pl_device *device, int32_t *out, pl_functions functions) {
  const size_t total = pl_entries(functions.rows);
  const unsigned log_length = pl_log(functions.rows.length);
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_ENTRIES)
  for (size_t i = 0; i < total; i++) out[i] = pl_sign_at(functions, log_length, i);
}

void pl_distances_cpu(pl_device *device, uint32_t *out, const int32_t *ends, pl_shape rows) {
  (void)device;
  for (size_t i = 0; i < rows.batch; i++) out[i] = pl_distance(ends + 2 * i, rows.length);
}
