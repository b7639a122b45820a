/* For ±1, a word x is added to `whole` and x >> 32 to `odd`. The first wraps, but it differs from
 * the second's 2^32-fold by just the sum of the even limbs. */
#include "sparse/terms.h"

#include "base/cpu.h"

enum { LINE_WORDS = 8 };

/* The word ahead may be a coefficient, and then the prefetch is wasted. */
static inline const pl_word *fetch(pl_tile tile, const uint32_t *term, size_t words) {
  uintptr_t later = (uintptr_t)tile.first + term[PL_TERMS_AHEAD] * tile.pitch * sizeof(pl_word);
  for (size_t i = 0; tile.prefetch && i < words; i += LINE_WORDS)
    __builtin_prefetch((const pl_word *)later + i); /* NOLINT(performance-no-int-to-ptr) */
  return tile.first + *term * tile.pitch;
}

static void sum_plain(int64_t *restrict sums, const uint32_t *terms, const uint64_t *start,
                      const pl_tile *tile) {
  size_t words = tile->words;
  for (size_t l = 0; l < 2 * words; l++) sums[l] = 0;
  for (uint64_t k = start[PL_PLUS]; k < start[PL_TERM_KINDS]; k++) {
    const pl_word *x = fetch(*tile, terms + k, words);
    int32_t c = k < start[PL_MINUS] ? 1 : k < start[PL_OTHER] ? -1 : (int32_t)terms[++k];
    for (size_t i = 0; i < words; i++) {
      sums[2 * i] += (int64_t)(x[i] & UINT32_MAX) * c;
      sums[2 * i + 1] += (int64_t)(x[i] >> 32) * c;
    }
  }
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f")))
#define UNROLL _Pragma("GCC unroll 4")

typedef pl_word vector4 __attribute__((vector_size(32)));
typedef pl_word vector8 __attribute__((vector_size(64)));

/* A vector multiplication takes the low halves of the lanes, as signed numbers. So each limb is
 * taken less 2^31, and 2^31 times the coefficients' sum is added back. */
static const pl_word CENTRE = UINT64_C(0x8000000080000000);

AVX2 PL_FIXED_WIDTH vector4 load4(const pl_word *from, size_t left) {
  return (vector4)(left >= 4 ? _mm256_loadu_si256((const __m256i *)from)
                             : _mm256_zextsi128_si256(_mm_loadu_si128((const __m128i *)from)));
}

AVX2 PL_FIXED_WIDTH void sum_avx2_fixed(size_t words, int64_t *sums, const uint32_t *terms,
                                        const uint64_t *start, pl_tile tile) {
  vector4 whole[PL_TILE_WORDS / 4] = {0}, odd[PL_TILE_WORDS / 4] = {0}, even[PL_TILE_WORDS / 4];
  const size_t vectors = (words + 3) / 4;
  const uint32_t *t = terms + start[PL_PLUS];
  for (int kind = PL_PLUS; kind < PL_OTHER; kind++) {
    for (const uint32_t *end = terms + start[kind + 1]; t < end; t++) {
      const pl_word *source = fetch(tile, t, words);
      UNROLL
      for (size_t v = 0; v < vectors; v++) {
        vector4 x = load4(source + 4 * v, words - 4 * v);
        whole[v] += x, odd[v] += x >> 32;
      }
    }
    UNROLL
    for (size_t v = 0; v < vectors; v++) whole[v] = -whole[v], odd[v] = -odd[v];
  }
  UNROLL
  for (size_t v = 0; v < vectors; v++) even[v] = whole[v] - (odd[v] << 32);

  pl_word total = 0;
  for (const uint32_t *end = terms + start[PL_TERM_KINDS]; t < end; t += 2) {
    const pl_word *source = fetch(tile, t, words);
    __m256i c = _mm256_set1_epi32((int32_t)t[1]);
    total += (pl_word)(int32_t)t[1];
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
      vector4 x = load4(source + 4 * v, words - 4 * v) ^ CENTRE;
      even[v] += (vector4)_mm256_mul_epi32((__m256i)x, c);
      odd[v] += (vector4)_mm256_mul_epi32((__m256i)(x >> 32), c);
    }
  }
  UNROLL
  for (size_t v = 0; v < vectors; v++) {
    __m256i e = (__m256i)(even[v] + (total << 31)), o = (__m256i)(odd[v] + (total << 31));
    __m256i low = _mm256_unpacklo_epi64(e, o), high = _mm256_unpackhi_epi64(e, o);
    _mm256_storeu_si256((__m256i *)sums + 2 * v, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((__m256i *)sums + 2 * v + 1, _mm256_permute2x128_si256(low, high, 0x31));
  }
}

AVX512 PL_FIXED_WIDTH vector8 load8(const pl_word *from, size_t left) {
  return (vector8)_mm512_maskz_loadu_epi64((__mmask8)((1U << left) - 1), from);
}

AVX512 PL_FIXED_WIDTH void sum_avx512_fixed(size_t words, int64_t *sums, const uint32_t *terms,
                                            const uint64_t *start, pl_tile tile) {
  vector8 whole[PL_TILE_WORDS / 8] = {0}, odd[PL_TILE_WORDS / 8] = {0}, even[PL_TILE_WORDS / 8];
  const size_t vectors = (words + 7) / 8;
  const uint32_t *t = terms + start[PL_PLUS];
  for (int kind = PL_PLUS; kind < PL_OTHER; kind++) {
    for (const uint32_t *end = terms + start[kind + 1]; t < end; t++) {
      const pl_word *source = fetch(tile, t, words);
      UNROLL
      for (size_t v = 0; v < vectors; v++) {
        vector8 x = load8(source + 8 * v, words - 8 * v);
        whole[v] += x, odd[v] += x >> 32;
      }
    }
    UNROLL
    for (size_t v = 0; v < vectors; v++) whole[v] = -whole[v], odd[v] = -odd[v];
  }
  UNROLL
  for (size_t v = 0; v < vectors; v++) even[v] = whole[v] - (odd[v] << 32);

  pl_word total = 0;
  for (const uint32_t *end = terms + start[PL_TERM_KINDS]; t < end; t += 2) {
    const pl_word *source = fetch(tile, t, words);
    __m512i c = _mm512_set1_epi32((int32_t)t[1]);
    total += (pl_word)(int32_t)t[1];
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
      vector8 x = load8(source + 8 * v, words - 8 * v) ^ CENTRE;
      even[v] += (vector8)_mm512_mul_epi32((__m512i)x, c);
      odd[v] += (vector8)_mm512_mul_epi32((__m512i)(x >> 32), c);
    }
  }
  UNROLL
  for (size_t v = 0; v < vectors; v++) {
    __m512i e = (__m512i)(even[v] + (total << 31)), o = (__m512i)(odd[v] + (total << 31));
    __m512i low = {0, 8, 1, 9, 2, 10, 3, 11};
    _mm512_storeu_si512(sums + 16 * v, _mm512_permutex2var_epi64(e, low, o));
    _mm512_storeu_si512(sums + 16 * v + 8, _mm512_permutex2var_epi64(e, low + 4, o));
  }
}

AVX2 static void sum_avx2(int64_t *sums, const uint32_t *terms, const uint64_t *start,
                          const pl_tile *tile) {
  PL_FOR_WIDTH(tile, sum_avx2_fixed, sums, terms, start, *tile);
}

AVX512 static void sum_avx512(int64_t *sums, const uint32_t *terms, const uint64_t *start,
                              const pl_tile *tile) {
  PL_FOR_WIDTH(tile, sum_avx512_fixed, sums, terms, start, *tile);
}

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
