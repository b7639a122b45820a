/* Field arithmetic as a table, so that one test body runs on the host's and the device's code. */
#ifndef PL_TESTS_FIELD_EMULATION_H
#define PL_TESTS_FIELD_EMULATION_H

#include "field/field.h"

typedef void binary_fn(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b);

typedef struct {
  binary_fn *add, *sub;
  void (*to_montgomery)(const pl_field *f, pl_word *out, const pl_word *a);
  void (*fold)(const pl_field *f, pl_word *out, const int64_t *sums, uint32_t scale);
  /* out = (start + Σ a[i]·b[i])/R, where `start` has 2·words + 1 words */
  void (*dot)(const pl_field *f, pl_word *out, const pl_word *start, const pl_word *a,
              const pl_word *b, size_t count);
} arithmetic;

/* field/element.cuh, on the emulated carry flag. */
extern const arithmetic device_arithmetic;

/* out = (a[0] + b[1])(a[1] + b[0])/R, as gpu_dense/winograd.cuh computes it. */
binary_fn device_winograd_pair;

/* out = a·factor/2^32, as field/element.cuh computes it. */
void device_mul_limb(const pl_field *f, pl_word *out, const pl_word *a, uint32_t factor);

#endif
