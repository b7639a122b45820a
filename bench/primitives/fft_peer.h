/* cuFFT, as the benchmark's peer. It is loaded when it is wanted, so nothing links it. */
#ifndef PL_BENCH_PRIMITIVES_FFT_PEER_H
#define PL_BENCH_PRIMITIVES_FFT_PEER_H

#include "base/device.h"
#include "planczos/fft.h"

typedef struct fft_peer fft_peer;

/* A plan for the spec's full lengths and packed arrays. NULL if the device is no GPU or the library
 * is missing; any other failure also goes to the device's error. */
fft_peer *fft_peer_create(pl_device *gpu, const pl_fft_spec *spec);
void fft_peer_free(fft_peer *peer);

/* Queues the batch. An inverse real transform overwrites its input. */
void fft_peer_run(fft_peer *peer, bool inverse, void *out, void *in);

#endif
