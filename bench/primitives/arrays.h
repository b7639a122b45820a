/* The data of the butterflies' benchmarks. Each is checked against the CPU twin, or its peer. */
#ifndef PL_BENCH_PRIMITIVES_ARRAYS_H
#define PL_BENCH_PRIMITIVES_ARRAYS_H

#include "bench/bench.h"
#include "cli/selftest/primitives/cases.h"

/* The same bytes on the host and on the device. */
typedef struct {
  void *host, *device;
  size_t bytes;
} twin_array;

/* Random 64-bit words, with just the bits of `mask`. */
twin_array twin_words(bench *b, pl_pool *pool, size_t bytes, uint64_t mask);

twin_array twin_elements(bench *b, pl_pool *pool, const pl_field *f, size_t count);

/* Whether the two are the same again, after each has been worked on. */
bool twin_agrees(pl_pool *pool, twin_array array);

/* Runs `work` on the host, once. Its time becomes the baseline, as that of the CPU twin. */
void twin_time(bench_result *result, pl_device *host, pl_work_fn *work, void *argument);

/* The time of a copy of that many bytes from `source`, within the device's memory. */
double twin_copy_time(bench *b, pl_pool *pool, const void *source, size_t bytes);

#endif
