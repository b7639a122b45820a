/* The Walsh-Hadamard transform, and the spectra and nonlinearity of Boolean functions and S-boxes.
 *
 * An array holds `batch` rows of `length` entries, one after another. The length is a power of two
 * up to 2^30; any other is PL_BAD_INPUT. planczos/queue.h says where the arrays must be. */
#ifndef PLANCZOS_WALSH_H
#define PLANCZOS_WALSH_H

#include "planczos/prime.h"

PL_BEGIN_API

typedef enum {
  PL_WALSH_FORWARD, /* row[u] = Σ (−1)^(u·x)·row[x], where u·x is the parity of u & x */
  PL_WALSH_INVERSE  /* the same, divided by the length */
} pl_walsh_direction;

typedef enum { PL_WALSH_INT32, PL_WALSH_INT64, PL_WALSH_FLOAT } pl_walsh_type;

/* Transforms each row in place. Every queue gives the same bits, but for those of a NaN.
 *
 * Integers wrap around. The inverse halves at each stage, so it undoes exactly any forward
 * transform whose results fit their type; on other rows it rounds, by less than log₂ length. */
pl_status pl_walsh(pl_queue *queue, pl_walsh_direction direction, pl_walsh_type type, void *rows,
                   size_t length, size_t batch);
pl_status pl_walsh_host(pl_queue *queue, pl_walsh_direction direction, pl_walsh_type type,
                        void *rows, size_t length, size_t batch);

/* The same, on elements of a prime field. */
pl_status pl_walsh_field(pl_queue *queue, pl_walsh_direction direction, const pl_prime *prime,
                         uint64_t *rows, size_t length, size_t batch);
pl_status pl_walsh_field_host(pl_queue *queue, pl_walsh_direction direction, const pl_prime *prime,
                              uint64_t *rows, size_t length, size_t batch);

/* A truth table has a byte for each input x, whose lowest bit is f(x). Each table gets a row of
 * `spectra`: W(u) = Σ (−1)^(f(x) + u·x). */
pl_status pl_walsh_spectrum(pl_queue *queue, int32_t *spectra, const uint8_t *tables, size_t length,
                            size_t batch);
pl_status pl_walsh_spectrum_host(pl_queue *queue, int32_t *spectra, const uint8_t *tables,
                                 size_t length, size_t batch);

/* out[i] = (length − max |W|)/2 for table i: its distance from the nearest affine function. */
pl_status pl_walsh_nonlinearity(pl_queue *queue, uint32_t *out, const uint8_t *tables,
                                size_t length, size_t batch);
pl_status pl_walsh_nonlinearity_host(pl_queue *queue, uint32_t *out, const uint8_t *tables,
                                     size_t length, size_t batch);

/* An S-box S has `length` values, and its component v is the Boolean function v·S(x). Row i of
 * `spectra` gets the spectrum of component first + i. */
pl_status pl_walsh_sbox_spectrum(pl_queue *queue, int32_t *spectra, const uint32_t *sbox,
                                 size_t length, uint32_t first, size_t count);
pl_status pl_walsh_sbox_spectrum_host(pl_queue *queue, int32_t *spectra, const uint32_t *sbox,
                                      size_t length, uint32_t first, size_t count);

/* `*out` = the least nonlinearity of the components 1 to 2^output_bits − 1, for 1 to 32 bits. */
pl_status pl_walsh_sbox_nonlinearity(pl_queue *queue, uint32_t *out, const uint32_t *sbox,
                                     size_t length, unsigned output_bits);
pl_status pl_walsh_sbox_nonlinearity_host(pl_queue *queue, uint32_t *out, const uint32_t *sbox,
                                          size_t length, unsigned output_bits);

PL_END_API

#endif
