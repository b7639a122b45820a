#include "sparse/terms.h"

#include "base/cpu.h"

enum { LINE_WORDS = 8 };

static inline const pl_word *fetch(pl_tile tile, const pl_term *t, size_t words) {
  const pl_word *later = tile.first + t[PL_TERMS_AHEAD].source * tile.pitch;
  for (size_t i = 0; i < words; i += LINE_WORDS) __builtin_prefetch(later + i);
  return tile.first + t->source * tile.pitch;
}

static void sum_plain(int64_t *restrict sums, const pl_term *terms, size_t count, pl_tile tile) {
  for (size_t l = 0; l < 2 * tile.words; l++) sums[l] = 0;
  for (const pl_term *t = terms; t < terms + count; t++) {
    const pl_word *x = fetch(tile, t, tile.words);
    for (size_t i = 0; i < tile.words; i++) {
      sums[2 * i] += (int64_t)(x[i] & UINT32_MAX) * t->value;
      sums[2 * i + 1] += (int64_t)(x[i] >> 32) * t->value;
    }
  }
}

#ifdef __x86_64__
#include <immintrin.h>

/* A vector multiplication takes the low halves of 64-bit lanes, as signed numbers. So even and odd
 * limbs are summed apart, each less 2^31, and 2^31 times the coefficients' sum is added back. */
static inline void interleave(int64_t *sums, const int64_t *even, const int64_t *odd, size_t words,
                              int64_t total) {
  for (size_t i = 0; i < words; i++) {
    sums[2 * i] = even[i] + total * (INT64_C(1) << 31);
    sums[2 * i + 1] = odd[i] + total * (INT64_C(1) << 31);
  }
}

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f")))

AVX2 PL_FIXED_WIDTH void sum_avx2_fixed(size_t words, int64_t *sums, const pl_term *terms,
                                        size_t count, pl_tile tile) {
  __m256i even[PL_TILE_WORDS / 4] = {0}, odd[PL_TILE_WORDS / 4] = {0};
  int64_t total = 0;
  for (const pl_term *t = terms; t < terms + count; t++) {
    const pl_word *source = fetch(tile, t, words);
    __m256i c = _mm256_set1_epi32(t->value);
    total += t->value;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i += 4) {
      __m256i x = i + 4 <= words
                      ? _mm256_loadu_si256((const __m256i *)(source + i))
                      : _mm256_zextsi128_si256(_mm_loadu_si128((const __m128i *)(source + i)));
      x ^= _mm256_set1_epi32(INT32_MIN);
      even[i / 4] += _mm256_mul_epi32(x, c);
      odd[i / 4] += _mm256_mul_epi32(_mm256_srli_epi64(x, 32), c);
    }
  }
  int64_t even_lanes[PL_TILE_WORDS], odd_lanes[PL_TILE_WORDS];
#pragma GCC unroll 4
  for (size_t i = 0; i < words; i += 4) {
    _mm256_storeu_si256((__m256i *)(even_lanes + i), even[i / 4]);
    _mm256_storeu_si256((__m256i *)(odd_lanes + i), odd[i / 4]);
  }
  interleave(sums, even_lanes, odd_lanes, words, total);
}

AVX512 PL_FIXED_WIDTH void sum_avx512_fixed(size_t words, int64_t *sums, const pl_term *terms,
                                            size_t count, pl_tile tile) {
  __m512i even[PL_TILE_WORDS / 8] = {0}, odd[PL_TILE_WORDS / 8] = {0};
  int64_t total = 0;
  for (const pl_term *t = terms; t < terms + count; t++) {
    const pl_word *source = fetch(tile, t, words);
    __m512i c = _mm512_set1_epi32(t->value);
    total += t->value;
#pragma GCC unroll 2
    for (size_t i = 0; i < words; i += 8) {
      __m512i x = _mm512_maskz_loadu_epi64((__mmask8)((1U << (words - i)) - 1), source + i);
      x ^= _mm512_set1_epi32(INT32_MIN);
      even[i / 8] += _mm512_mul_epi32(x, c);
      odd[i / 8] += _mm512_mul_epi32(_mm512_srli_epi64(x, 32), c);
    }
  }
  int64_t even_lanes[PL_TILE_WORDS], odd_lanes[PL_TILE_WORDS];
#pragma GCC unroll 2
  for (size_t i = 0; i < words; i += 8) {
    _mm512_storeu_si512(even_lanes + i, even[i / 8]);
    _mm512_storeu_si512(odd_lanes + i, odd[i / 8]);
  }
  interleave(sums, even_lanes, odd_lanes, words, total);
}

AVX2 static void sum_avx2(int64_t *sums, const pl_term *terms, size_t count, pl_tile tile){
    PL_FOR_WIDTH(&tile, sum_avx2_fixed, sums, terms, count, tile)}

AVX512 static void sum_avx512(int64_t *sums, const pl_term *terms, size_t count, pl_tile tile){
    PL_FOR_WIDTH(&tile, sum_avx512_fixed, sums, terms, count, tile)}

pl_terms_fn *pl_terms_kernel(size_t words) {
  pl_cpu cpu = pl_cpu_features();
  return cpu.avx512 && words > 4 ? sum_avx512 : cpu.avx2 ? sum_avx2 : sum_plain;
}
#else
pl_terms_fn *pl_terms_kernel(size_t words) {
  (void)words;
  return sum_plain;
}
#endif
