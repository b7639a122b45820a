/* Counter-based random numbers: a value depends on its key and index alone, so every rank can draw
 * any part of a random vector. Results for a seed depend on this function; it must not change. */
#ifndef PL_BASE_RANDOM_H
#define PL_BASE_RANDOM_H

#include <stdint.h>

/* Output number `index` of SplitMix64 started at `key`. An output serves as a key in turn. */
static inline uint64_t pl_random(uint64_t key, uint64_t index) {
  uint64_t z = key + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

/* The outputs for one key, in order. */
typedef struct {
  uint64_t key, index;
} pl_stream;

static inline uint64_t pl_stream_next(pl_stream *stream) {
  return pl_random(stream->key, stream->index++);
}

/* Uniform in [0, 1). */
static inline double pl_stream_unit(pl_stream *stream) {
  return (double)(pl_stream_next(stream) >> 11) * 0x1p-53;
}

#endif
