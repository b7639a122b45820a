/* The smallest factor of a 64-bit number, by trying every candidate up to its square root. */
#ifndef PL_EXAMPLES_DIVIDE_H
#define PL_EXAMPLES_DIVIDE_H

#include "examples/common/example.h"

/* n itself if it is prime; n is at least 2. */
uint64_t smallest_factor(pl_device *device, uint64_t n);

/* Candidates are the numbers prime to 30, from 7 on: eight in each turn of that wheel. */
enum { WHEEL = 30, SPOKES = 8 };
#define NO_FACTOR UINT32_MAX

PL_SHARED uint64_t candidate(uint64_t turn, unsigned spoke) {
  return WHEEL * turn + (UINT64_C(0x1f1d1713110d0b07) >> 8 * spoke & 0xff);
}

/* For an odd d, without dividing. A multiple of d clears n's low half, as in Montgomery's
 * reduction; what is left is a multiple of d if and only if its quotient mod 2^32 is exact. */
PL_SHARED bool divides(uint32_t d, uint64_t n) {
  uint32_t inverse = 3 * d ^ 2; /* right to 5 bits; each step doubles that */
  inverse *= 2 - d * inverse, inverse *= 2 - d * inverse, inverse *= 2 - d * inverse;
  uint32_t high = (uint32_t)(n >> 32),
           cleared = (uint32_t)((uint64_t)((uint32_t)n * inverse) * d >> 32);
  uint32_t rest = high > cleared ? high - cleared : cleared - high;
  return (uint64_t)(rest * inverse) * d >> 32 == 0;
}

/* The smallest candidate up to `limit` that divides n, or NO_FACTOR. */
uint32_t search_gpu(pl_device *device, uint64_t n, uint32_t limit);

#endif
