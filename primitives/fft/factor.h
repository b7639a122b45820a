/* Ways to factor a length: into passes, and into the radices of a pass. */
#ifndef PL_PRIMITIVES_FFT_FACTOR_H
#define PL_PRIMITIVES_FFT_FACTOR_H

#include "primitives/fft/pass.h"

/* With a count of 0, there was no such factorization. */
typedef struct {
  size_t count;
  size_t factor[PL_FFT_MAX_STAGES];
} pl_fft_factors;

enum { PL_FFT_RANKS = 4 };

size_t pl_fft_product(pl_fft_factors factors);

/* Whether n is a product of radices. */
bool pl_fft_is_smooth(size_t n);

/* The radices of n that should be fastest, for rank 0; or a runner-up, below PL_FFT_RANKS. The
 * largest is first. */
pl_fft_factors pl_fft_radices(size_t n, size_t rank, bool may_be_wide);

/* The same, with a first radix that can load pairs, if n has one. */
pl_fft_factors pl_fft_paired_radices(size_t n, size_t rank);

/* n as `count` factors above 1, of which the first and largest is as small as can be, and at most
 * `limit`. */
pl_fft_factors pl_fft_even_split(size_t n, size_t count, size_t limit);

/* A length with fast radices in which Bluestein's method can transform n numbers. */
size_t pl_fft_convolution_length(size_t n);

#endif
