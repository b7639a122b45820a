/* Eight elements are transposed into vectors of 52-bit digits, which IFMA multiplies. A digit of a
 * sum has 12 spare bits, so carries wait for the end. */
#include "field/dots.h"

#ifdef __x86_64__
#include <immintrin.h>

#define IFMA __attribute__((target("avx512f,avx512ifma")))
#define UNROLL _Pragma("GCC unroll 44")

typedef pl_word vector __attribute__((vector_size(64)));
typedef int64_t signed_vector __attribute__((vector_size(64)));

enum { DIGIT = 52, MAX_DIGITS = (PL_MAX_BITS + DIGIT - 1) / DIGIT };
static const pl_word DIGIT_MASK = (UINT64_C(1) << DIGIT) - 1;

/* Each product, and the reduction, adds two halves for each digit of a factor. */
_Static_assert((PL_MOST_TERMS + 2) * 2 * MAX_DIGITS < 1 << (64 - DIGIT), "a digit overflows");

PL_FIXED_WIDTH size_t digits(size_t words) { return (64 * words + DIGIT - 1) / DIGIT; }

IFMA PL_FIXED_WIDTH vector add_low(vector sum, vector a, vector b) {
  return (vector)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

IFMA PL_FIXED_WIDTH vector add_high(vector sum, vector a, vector b) {
  return (vector)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

/* Three perfect shuffles transpose 8 × 8 words. */
IFMA PL_FIXED_WIDTH void transpose(vector *x) {
  UNROLL
  for (size_t round = 0; round < 3; round++) {
    vector y[PL_LANES];
    UNROLL
    for (size_t i = 0; i < PL_LANES / 2; i++) {
      __m512i a = (__m512i)x[i], b = (__m512i)x[i + PL_LANES / 2];
      y[2 * i] = (vector)_mm512_permutex2var_epi64(a, (__m512i){0, 8, 1, 9, 2, 10, 3, 11}, b);
      y[2 * i + 1] = (vector)_mm512_permutex2var_epi64(a, (__m512i){4, 12, 5, 13, 6, 14, 7, 15}, b);
    }
    UNROLL
    for (size_t i = 0; i < PL_LANES; i++) x[i] = y[i];
  }
}

/* The bits from `first` on, of a number that has `count` parts of `size` bits: as many as fit. */
IFMA PL_FIXED_WIDTH vector bits_from(size_t first, const vector *parts, size_t count, size_t size) {
  vector x = {0};
  UNROLL
  for (size_t k = 0; k < 3; k++) {
    size_t i = first / size + k;
    if (i >= count || i * size >= first + 64) continue;
    x |= i * size < first ? parts[i] >> (first - i * size) : parts[i] << (i * size - first);
  }
  return x;
}

/* The digits come with junk above them, which IFMA ignores. */
IFMA PL_FIXED_WIDTH void load(size_t n, vector *out, const pl_word *const *from) {
  vector words[PL_MAX_WORDS];
  UNROLL
  for (size_t i = 0; i < n; i += PL_LANES) {
    __mmask8 present = (__mmask8)((1U << (n - i)) - 1);
    UNROLL
    for (size_t l = 0; l < PL_LANES; l++)
      words[i + l] = (vector)_mm512_maskz_loadu_epi64(present, from[l] + i);
    transpose(words + i);
  }
  UNROLL
  for (size_t d = 0; d < digits(n); d++) out[d] = bits_from(d * DIGIT, words, n, 64);
}

/* t += a·b, for one digit a. */
IFMA PL_FIXED_WIDTH void addmul_digit(size_t n, vector *t, vector a, const vector *b) {
  UNROLL
  for (size_t j = 0; j < digits(n); j++) {
    t[j] = add_low(t[j], a, b[j]);
    t[j + 1] = add_high(t[j + 1], a, b[j]);
  }
}

/* Leaves the first `count` digits of t − subtrahend, and all ones where that is negative. */
IFMA PL_FIXED_WIDTH vector subtract(size_t count, vector *out, const vector *t,
                                    const vector *subtrahend) {
  vector borrow = {0};
  UNROLL
  for (size_t d = 0; d < count; d++) {
    vector difference = t[d] - subtrahend[d] + borrow;
    out[d] = difference & DIGIT_MASK;
    borrow = (vector)((signed_vector)difference >> DIGIT);
  }
  return borrow;
}

/* Montgomery's reduction. R is no whole number of digits, so its last step is a short one. */
IFMA PL_FIXED_WIDTH void reduce(size_t n, const pl_field *f, pl_lanes *out, vector *t) {
  const size_t steps = 64 * (n + 1) / DIGIT, rest = 64 * (n + 1) % DIGIT, length = digits(n) + 2;
  const vector zero = {0};
  vector p_words[PL_MAX_WORDS + 1] = {zero}, p[MAX_DIGITS];
  UNROLL
  for (size_t i = 0; i < n; i++) p_words[i + 1] = zero + f->p[i];
  UNROLL
  for (size_t d = 0; d < digits(n); d++) p[d] = bits_from(d * DIGIT, p_words + 1, n, 64);
  UNROLL
  for (size_t i = 0; i <= steps; i++) {
    vector m = add_low(zero, t[i], zero + f->neg_inverse);
    addmul_digit(n, t + i, i < steps ? m : m & ((UINT64_C(1) << rest) - 1), p);
    if (i < steps) t[i + 1] += t[i] >> DIGIT;
  }

  /* What is left is the result times 2^rest, or that and p. */
  vector *x = t + steps, shifted_p[MAX_DIGITS + 2], less[MAX_DIGITS + 2],
         words[PL_MAX_WORDS] = {zero};
  UNROLL
  for (size_t d = 0; d < length; d++) {
    if (d + 1 < length) x[d + 1] += x[d] >> DIGIT;
    x[d] &= DIGIT_MASK;
    shifted_p[d] = bits_from(64 + d * DIGIT - rest, p_words, n + 1, 64) & DIGIT_MASK;
  }
  vector keep = subtract(length, less, x, shifted_p);
  UNROLL
  for (size_t d = 0; d < length; d++) x[d] = (x[d] & keep) | (less[d] & ~keep);

  UNROLL
  for (size_t i = 0; i < n; i++) words[i] = bits_from(rest + 64 * i, x, length, DIGIT);
  UNROLL
  for (size_t i = 0; i < n; i += PL_LANES) {
    transpose(words + i);
    UNROLL
    for (size_t l = 0; l < PL_LANES; l++)
      _mm512_store_si512(out->lane[l] + i, (__m512i)words[i + l]);
  }
}

IFMA PL_FIXED_WIDTH void dots(size_t n, const pl_field *f, pl_lanes *out, const pl_factors *terms,
                              size_t count) {
  vector t[2 * MAX_DIGITS + 3];
  UNROLL
  for (size_t d = 0; d < 2 * digits(n) + 3; d++) t[d] = (vector){0};
  for (const pl_factors *term = terms; term < terms + count; term++) {
    vector a[MAX_DIGITS], b[MAX_DIGITS];
    load(n, a, term->a);
    load(n, b, term->b);
    UNROLL
    for (size_t d = 0; d < digits(n); d++) addmul_digit(n, t + d, a[d], b);
  }
  reduce(n, f, out, t);
}

IFMA void pl_dots_ifma(const pl_field *f, pl_lanes *out, const pl_factors *terms, size_t count) {
  PL_FOR_WIDTH(f, dots, f, out, terms, count);
}
#endif
