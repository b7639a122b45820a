/* A plan's tables, on the pool's device. Each number is found in long double and rounded once.
 * After a failure they are NULL, and the device has the error. */
#ifndef PL_PRIMITIVES_FFT_TABLES_H
#define PL_PRIMITIVES_FFT_TABLES_H

#include "base/memory.h"
#include "primitives/fft/pass.h"

typedef struct {
  pl_pool pool;
  pl_fft_precision precision;
} pl_fft_tables;

/* Column c is for the root exp(−2πi·c/(radix·columns)). */
pl_fft_twiddles pl_fft_twiddles_for(pl_fft_tables *tables, size_t radix, size_t columns);

/* So many powers need only the low table, and a line that fits in a tile needs no more. */
enum { PL_FFT_PLAIN_POWERS = 1 << 14 };

/* The first `count` powers of exp(−2πi/order). */
pl_fft_roots pl_fft_powers(pl_fft_tables *tables, size_t order, size_t count);

/* With c(t) = exp(−πi·t²/n), the transform's exp(−2πi·jk/n) is c(j + k) / (c(j)·c(k)). So a signal
 * times the chirp 1/c, transformed at a longer length, times the filter, transformed again in the
 * same direction, and times the chirp, is its spectrum. */
typedef struct {
  size_t length;
  const void *chirp, *filter;
} pl_fft_bluestein;

pl_fft_bluestein pl_fft_bluestein_for(pl_fft_tables *tables, size_t n);

#endif
