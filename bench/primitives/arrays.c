#include "bench/primitives/arrays.h"

#include <stdio.h>

twin_array twin_words(bench *b, pl_pool *pool, size_t bytes, uint64_t mask) {
  const size_t count = pl_ceil_div(bytes, sizeof(uint64_t));
  const uint64_t key = pl_random(b->context->options.seed, pool->device->bytes_held);
  uint64_t *words = pl_alloc(pool, PL_HOST, count, sizeof *words);
#pragma omp parallel for num_threads(pool->device->threads)
  for (size_t i = 0; i < (words ? count : 0); i++) words[i] = pl_random(key, i) & mask;
  return (twin_array){words, pl_upload(pool, words, bytes, 1), bytes};
}

twin_array twin_elements(bench *b, pl_pool *pool, const pl_field *f, size_t count) {
  const uint64_t key = pl_random(b->context->options.seed, pool->device->bytes_held);
  const size_t size = pl_field_bytes(f);
  pl_word *elements = pl_alloc(pool, PL_HOST, count, size);
#pragma omp parallel for num_threads(pool->device->threads)
  for (size_t i = 0; i < (elements ? count : 0); i++)
    pl_field_random(f, elements + i * f->words, pl_random(key, i));
  return (twin_array){elements, pl_upload(pool, elements, count, size), count * size};
}

bool twin_agrees(pl_pool *pool, twin_array array) {
  return case_equal(pool, array.device, array.host, array.bytes);
}

void twin_time(bench_result *result, pl_device *host, pl_work_fn *work, void *argument) {
  result->baseline_seconds = pl_time_once(host, work, argument);
  snprintf(result->baseline, sizeof result->baseline, "CPU twin, %d thread%s", host->threads,
           pl_plural((size_t)host->threads));
}

typedef struct {
  pl_device *device;
  void *to;
  const void *from;
  size_t bytes;
} copy_job;

static void copy(void *argument) {
  const copy_job *j = argument;
  pl_device_copy(j->device, j->to, j->from, j->bytes);
}

double twin_copy_time(bench *b, pl_pool *pool, const void *source, size_t bytes) {
  copy_job j = {pool->device, pl_alloc(pool, PL_DEVICE, bytes, 1), source, bytes};
  return bench_time(b, copy, &j);
}
