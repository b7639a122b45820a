#include "cli/selftest/primitives/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/sort/order.h"

void reference_walsh(uint64_t *row, size_t length) {
  const size_t half = length / 2;
  if (!half) return;
  reference_walsh(row, half);
  reference_walsh(row + half, half);
  for (size_t i = 0; i < half; i++) {
    uint64_t a = row[i], b = row[half + i];
    row[i] = a + b, row[half + i] = a - b;
  }
}

/* Joins the transforms in the two halves of `row`, with the powers of `root` on the second. */
static void join(const pl_field *f, pl_word *row, size_t half, mpz_srcptr root) {
  mpz_t p_view, a_view, b_view, power, product, result;
  mpz_inits(power, product, result, NULL);
  mpz_set_ui(power, 1);
  for (pl_word *a = row, *b = row + half * f->words; half--; a += f->words, b += f->words) {
    mpz_mul(product, power, pl_field_view(f, b_view, b));
    mpz_sub(result, pl_field_view(f, a_view, a), product);
    pl_field_set_mpz(f, b, result);
    mpz_add(result, a_view, product);
    pl_field_set_mpz(f, a, result);
    mpz_mul(power, power, root);
    mpz_mod(power, power, pl_field_view(f, p_view, f->p));
  }
  mpz_clears(power, product, result, NULL);
}

/* The NTT splits its input into even and odd entries, and the Walsh transform into halves. */
static void split(const pl_field *f, pl_word *out, const pl_word *in, size_t stride, size_t length,
                  mpz_srcptr root, bool interleaved) {
  const size_t half = length / 2, next_stride = interleaved ? 2 * stride : stride;
  if (!half) {
    pl_field_copy(f, out, in);
    return;
  }
  mpz_t p_view, square;
  mpz_init(square);
  mpz_powm_ui(square, root, 2, pl_field_view(f, p_view, f->p));
  split(f, out, in, next_stride, half, square, interleaved);
  split(f, out + half * f->words, in + (interleaved ? stride : half * stride), next_stride, half,
        square, interleaved);
  join(f, out, half, root);
  mpz_clear(square);
}

void reference_modular(const pl_field *f, pl_word *out, const pl_word *in, size_t length,
                       const pl_word *root) {
  static const pl_word one[PL_MAX_WORDS] = {1};
  mpz_t view;
  split(f, out, in, f->words, length, pl_field_view(f, view, root ? root : one), root);
}

/* Each coefficient gets a slot of that many words. */
static void pack(const pl_field *f, mpz_ptr out, const pl_word *a, size_t length, size_t slot) {
  pl_word *words =
      memset(mpz_limbs_write(out, (mp_size_t)(length * slot)), 0, length * slot * sizeof(pl_word));
  for (size_t i = 0; i < length; i++) pl_field_copy(f, words + i * slot, a + i * f->words);
  mpz_limbs_finish(out, (mp_size_t)(length * slot));
}

void reference_product(const pl_field *f, pl_word *out, const pl_word *a, size_t a_length,
                       const pl_word *b, size_t b_length) {
  const size_t slot = 2 * f->words + 1;
  mpz_t x, y, view;
  mpz_inits(x, y, NULL);
  pack(f, x, a, a_length, slot);
  pack(f, y, b, b_length, slot);
  mpz_mul(x, x, y);
  for (size_t i = 0; i < a_length + b_length - 1; i++) {
    const size_t start = pl_min(i * slot, mpz_size(x)), size = pl_min(slot, mpz_size(x) - start);
    pl_field_set_mpz(f, out + i * f->words,
                     mpz_roinit_n(view, mpz_limbs_read(x) + start, (mp_size_t)size));
  }
  mpz_clears(x, y, NULL);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* `bits` are the key's own: a NaN's payload, beneath bits that all NaNs of one sign have. */
typedef struct {
  double value;
  bool negative;
  uint64_t bits;
} real;

static int compare_reals(real a, real b) {
  if (!isnan(a.value) && !isnan(b.value))
    return a.value == b.value ? b.negative - a.negative : COMPARE(a.value, b.value);
  if (!isnan(a.value) || !isnan(b.value)) return isnan(a.value) ? 1 : -1;
  if (a.negative != b.negative) return a.negative - b.negative;
  return a.negative ? COMPARE(b.bits, a.bits) : COMPARE(a.bits, b.bits);
}

typedef union {
  int32_t int32;
  uint32_t uint32;
  float single;
  int64_t int64;
  uint64_t uint64;
  double twice;
} key;

int reference_compare(pl_key_type type, const void *a, const void *b) {
  key x = {.uint64 = 0}, y = {.uint64 = 0};
  memcpy(&x, a, pl_key_bytes(type));
  memcpy(&y, b, pl_key_bytes(type));
  switch (type) {
    case PL_KEY_INT32: return COMPARE(x.int32, y.int32);
    case PL_KEY_UINT32: return COMPARE(x.uint32, y.uint32);
    case PL_KEY_INT64: return COMPARE(x.int64, y.int64);
    case PL_KEY_UINT64: return COMPARE(x.uint64, y.uint64);
    case PL_KEY_FLOAT:
      return compare_reals((real){x.single, x.int32 < 0, x.uint32},
                           (real){y.single, y.int32 < 0, y.uint32});
    default:
      return compare_reals((real){x.twice, x.int64 < 0, x.uint64},
                           (real){y.twice, y.int64 < 0, y.uint64});
  }
}

typedef struct {
  uint64_t key, value;
  uint32_t place;
  pl_key_type type;
} record;

static int compare_records(const void *first, const void *second) {
  const record *a = first, *b = second;
  int order = reference_compare(a->type, &a->key, &b->key);
  return order ? order : COMPARE(a->place, b->place);
}

void reference_sort(pl_pool *pool, void *keys, void *values, pl_sort_shape shape) {
  const size_t key_bytes = pl_key_bytes(shape.key_type), value_bytes = shape.value_bytes;
  record *row = pl_alloc(pool, PL_HOST, shape.length, sizeof *row);
  for (size_t start = 0; row && start < shape.length * shape.batch; start += shape.length) {
    for (size_t i = 0, at = start; i < shape.length; i++, at++) {
      row[i] = (record){.place = (uint32_t)i, .type = shape.key_type};
      memcpy(&row[i].key, (char *)keys + at * key_bytes, key_bytes);
      if (value_bytes) memcpy(&row[i].value, (char *)values + at * value_bytes, value_bytes);
    }
    qsort(row, shape.length, sizeof *row, compare_records);
    for (size_t i = 0, at = start; i < shape.length; i++, at++) {
      memcpy((char *)keys + at * key_bytes, &row[i].key, key_bytes);
      if (value_bytes) memcpy((char *)values + at * value_bytes, &row[i].value, value_bytes);
    }
  }
}
