#include "primitives/fft/factor.h"

static const size_t radices[] = {PL_FFT_RADIX_LIST}, wide_radices[] = {PL_FFT_WIDE_RADIX_LIST};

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

/* In instructions: a number's trip through the tile with its twiddle; and finding a butterfly. */
enum { TRIP_COST = 16, BUTTERFLY_COST = 40 };

/* For each number. */
static double stage_cost(size_t radix) {
  static const double arithmetic[PL_FFT_MAX_RADIX + 1] = {
      0, 0, 2, 4, 4, 7, 6, 9, 7, 10, 9, 14, 8, 16, 11, 11, 10, [20] = 14, [25] = 17, [27] = 18};
  return arithmetic[radix] + TRIP_COST + BUTTERFLY_COST / (double)radix;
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

/* Takes that radix next, and then any from `later` to its list's closing 1. */
static void complete(candidate *best, candidate c, size_t rest, size_t radix, const size_t *later) {
  if (c.radices.count == PL_FFT_MAX_STAGES || rest % radix) return;
  c.radices.factor[c.radices.count++] = radix;
  c.cost += stage_cost(radix);
  if (radix == rest) keep_if_cheap(best, c);
  for (; *later > 1; later++) complete(best, c, rest / radix, *later, later);
}

pl_fft_factors pl_fft_radices(size_t n, size_t rank, bool may_be_wide) {
  candidate best[PL_FFT_RANKS] = {0}, start = {0};
  for (size_t i = 0; i < PL_LENGTH(radices); i++) complete(best, start, n, radices[i], &radices[i]);
  for (const size_t *first = wide_radices; may_be_wide && *first > PL_FFT_MAX_NARROW_RADIX; first++)
    complete(best, start, n, *first, first);
  return best[rank].radices;
}

/* A first butterfly that loads pairs takes twice as long to find. */
pl_fft_factors pl_fft_paired_radices(size_t n, size_t rank) {
  candidate best[PL_FFT_RANKS] = {0};
  for (size_t first = PL_FFT_MAX_PAIRED_RADIX; first > 1; first--)
    complete(best, (candidate){.cost = BUTTERFLY_COST / (double)first}, n, first, radices);
  return best->radices.count ? best[rank].radices : pl_fft_radices(n, rank, false);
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

/* A short transform has so little error of its own that Bluestein's two would more than double it,
 * unless they have the most accurate radices. */
size_t pl_fft_convolution_length(size_t n) {
  enum { SHORT = 512 };
  static const size_t odd_parts[] = {1, 3, 5, 7, 9, 15};
  size_t shortest = SIZE_MAX;
  for (size_t i = 0; i < (n <= SHORT ? 1 : PL_LENGTH(odd_parts)); i++) {
    size_t length = odd_parts[i];
    while (length < 2 * n - 1) length *= 2;
    shortest = pl_min(shortest, length);
  }
  return shortest;
}
