/* Fast Fourier transforms of any length, in one to three dimensions.
 *
 * The forward transform takes a signal x to its spectrum X[k] = Σ x[n]·exp(−2πi·nk/N), along each
 * axis. The inverse has the opposite sign and does not divide, so the two in turn multiply a signal
 * by the product of the lengths.
 *
 * Arrays are packed in C's order, with the batch as the slowest index. A complex number is its real
 * part and then its imaginary part. Every array, a real one too, is aligned to that pair. */
#ifndef PLANCZOS_FFT_H
#define PLANCZOS_FFT_H

#include <stdbool.h>
#include <stddef.h>

#include "planczos/queue.h"

PL_BEGIN_API

enum { PL_FFT_MAX_DIMENSIONS = 3 };

typedef enum { PL_FFT_SINGLE, PL_FFT_DOUBLE } pl_fft_precision;

typedef struct {
  size_t dimensions;
  size_t length[PL_FFT_MAX_DIMENSIONS]; /* their product is at most 2^30 */

  /* Where not 0, the signal has only so many entries along that axis, and stands for one that is
   * padded with zeros to the length. The padding is never stored, read or computed. */
  size_t unpadded[PL_FFT_MAX_DIMENSIONS];

  size_t batch; /* the number of transforms in a call, at least 1 */
  pl_fft_precision precision;
  bool real; /* the signal is; the spectrum then has length/2 + 1 entries along the last axis */
  bool tune; /* time the candidate factorizations, and keep the fastest */

  /* Unless 0, the entries that a real signal's spectrum has room for along the last axis. The spare
   * ones are ignored, and may be overwritten. A GPU is fastest with a multiple of 16. */
  size_t pitch;
} pl_fft_spec;

typedef struct pl_fft pl_fft;

/* Makes a plan, and waits for the queue. After a failure `*out` is NULL and the queue has the
 * message: PL_BAD_INPUT is for the spec, and PL_FAILED for memory or the device. */
pl_status pl_fft_create(pl_fft **out, pl_queue *queue, const pl_fft_spec *spec);

/* Waits for the queue. NULL is ignored. */
void pl_fft_free(pl_fft *plan);

/* The sizes of the arrays, for the whole batch. */
size_t pl_fft_signal_bytes(const pl_fft *plan);
size_t pl_fft_spectrum_bytes(const pl_fft *plan);

/* The factorization of each axis, such as "16*16; 16*8 x 16*16". It lasts as long as the plan. */
const char *pl_fft_describe(const pl_fft *plan);

/* A complex signal without padding may be transformed in place. Otherwise the arrays must not
 * overlap, and the input is left as it was. A call may first enlarge the queue's scratch space. */
pl_status pl_fft_forward(pl_fft *plan, void *spectrum, const void *signal);
pl_status pl_fft_inverse(pl_fft *plan, void *signal, const void *spectrum);

/* The same on ordinary memory. The batch need not fit on the GPU. */
pl_status pl_fft_forward_host(pl_fft *plan, void *spectrum, const void *signal);
pl_status pl_fft_inverse_host(pl_fft *plan, void *signal, const void *spectrum);

/* Several queues that work at once, each on its share of a batch in ordinary memory. */
typedef struct pl_fft_team pl_fft_team;

/* Times the members side by side, copies included, and gives them shares in proportion to their
 * speeds. A queue that is listed twice does its shares in turn. The first queue gets the message
 * of any failure, here and below. */
pl_status pl_fft_team_create(pl_fft_team **out, pl_queue *const *queues, size_t count,
                             const pl_fft_spec *spec);
void pl_fft_team_free(pl_fft_team *team);

/* A member's transforms a second, as measured; and how many of the batch it takes. */
double pl_fft_team_speed(const pl_fft_team *team, size_t index);
size_t pl_fft_team_share(const pl_fft_team *team, size_t index);

pl_status pl_fft_team_forward_host(pl_fft_team *team, void *spectrum, const void *signal);
pl_status pl_fft_team_inverse_host(pl_fft_team *team, void *signal, const void *spectrum);

PL_END_API

#endif
