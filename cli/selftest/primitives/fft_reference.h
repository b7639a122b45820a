/* Fourier transforms by their definition, in long double. They share nothing with the library. */
#ifndef PL_CLI_SELFTEST_PRIMITIVES_FFT_REFERENCE_H
#define PL_CLI_SELFTEST_PRIMITIVES_FFT_REFERENCE_H

#include <stdint.h>

#include "base/memory.h"
#include "planczos/fft.h"

/* Some entries of a result, or all of them. */
typedef struct {
  pl_fft_precision precision;
  bool real;
  size_t count;
  const size_t *indices;
  const long double _Complex *values;
} fft_reference;

/* Finds as many entries as about `products` multiplications for each axis allow, chosen by the key.
 * The input is on the host. With the pool's error set, there are none. */
fft_reference fft_reference_of(pl_pool *pool, const pl_fft_spec *spec, bool inverse,
                               const void *input, size_t products, uint64_t key);

/* ‖result − reference‖ / ‖reference‖ over those entries; NaN if there are none. */
double fft_error(const fft_reference *reference, const void *result);

/* ‖found − scale·expected‖ / ‖scale·expected‖ over whole arrays. */
double fft_distance(pl_fft_precision precision, const void *found, const void *expected,
                    double scale, size_t bytes);

/* The product of the lengths; and an error that a right transform of random numbers stays under. */
size_t fft_points(const pl_fft_spec *spec);
double fft_tolerance(const pl_fft_spec *spec);

/* A host array of reals that are uniform in [−1, 1). */
void *fft_random(pl_pool *pool, pl_fft_precision precision, size_t bytes, uint64_t key);

#endif
