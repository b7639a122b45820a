#include "primitives/fft/factor.h"

static const size_t radices[] = {PL_FFT_RADIX_LIST};

pl_fft_divisor pl_fft_divisor_of(size_t value) {
  uint32_t shift = 31;
  while ((size_t)1 << (shift - 31) < value) shift++;
  return (pl_fft_divisor){(uint32_t)value, (uint32_t)pl_ceil_div((size_t)1 << shift, value), shift};
}

size_t pl_fft_product(pl_fft_factors factors) {
  size_t product = 1;
  for (size_t i = 0; i < factors.count; i++) product *= factors.factor[i];
  return product;
}

bool pl_fft_is_smooth(size_t n) {
  for (const size_t *radix = radices; *radix > 1; radix++)
    while (n % *radix == 0) n /= *radix;
  return n == 1;
}

/* A stage's instructions for each number: the butterfly's arithmetic, the trip through the tile
 * with a twiddle, and a share of finding the butterfly. */
static double stage_cost(size_t radix) {
  static const double arithmetic[PL_FFT_MAX_RADIX + 1] = {0, 0, 2, 4, 4, 7, 6, 9, 7, 10, 9, 14, 8, 16, 11, 11, 10, [20] = 14, [25] = 20};
  return arithmetic[radix] + 16 + 40 / (double)radix;
}

typedef struct {
  pl_fft_factors radices;
  double cost;
} candidate;

static void keep_if_cheap(candidate *best, candidate c) {
  for (size_t i = 0; i < PL_FFT_RANKS; i++) {
    if (best[i].radices.count && best[i].cost <= c.cost) continue;
    candidate displaced = best[i];
    best[i] = c;
    c = displaced;
    if (!c.radices.count) return;
  }
}

static void complete(candidate *best, candidate start, size_t rest, const size_t *largest) {
  if (start.radices.count == PL_FFT_MAX_STAGES) return;
  for (const size_t *radix = largest; radix < radices + PL_LENGTH(radices); radix++) {
    if (rest % *radix) continue;
    candidate c = start;
    c.radices.factor[c.radices.count++] = *radix;
    c.cost += stage_cost(*radix);
    if (*radix == rest)
      keep_if_cheap(best, c);
    else if (*radix > 1)
      complete(best, c, rest / *radix, radix);
  }
}

pl_fft_factors pl_fft_radices(size_t n, size_t rank) {
  candidate best[PL_FFT_RANKS] = {0};
  complete(best, (candidate){0}, n, radices);
  return best[rank].radices;
}

static bool power_reaches(size_t base, size_t exponent, size_t n) {
  while (exponent--) n = pl_ceil_div(n, base);
  return n == 1;
}

pl_fft_factors pl_fft_even_split(size_t n, size_t count, size_t limit) {
  if (count == 1) return (pl_fft_factors){n <= limit, {n}};
  for (size_t largest = 2; largest <= limit && largest < n; largest++) {
    if (n % largest || !power_reaches(largest, count, n)) continue;
    pl_fft_factors others = pl_fft_even_split(n / largest, count - 1, largest);
    if (!others.count) continue;
    pl_fft_factors all = {count, {largest}};
    for (size_t i = 1; i < count; i++) all.factor[i] = others.factor[i - 1];
    return all;
  }
  return (pl_fft_factors){0};
}

size_t pl_fft_convolution_length(size_t n) {
  static const size_t odd_parts[] = {1, 3, 5, 7, 9, 15};
  size_t shortest = SIZE_MAX;
  for (size_t i = 0; i < PL_LENGTH(odd_parts); i++) {
    size_t length = odd_parts[i];
    while (length < 2 * n - 1) length *= 2;
    shortest = pl_min(shortest, length);
  }
  return shortest;
}
