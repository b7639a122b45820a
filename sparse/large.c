#include "sparse/large.h"

#include <stdlib.h>

#include "base/util.h"

/* Returns the number of runs, and fills them in if they have been allocated. */
static size_t cut_runs(pl_large *large, size_t lines) {
  size_t count = 0;
  for (size_t line = 0; line < lines; line++) {
    uint64_t first = large->start[line], end = large->start[line + 1];
    if (end - first <= PL_LARGE_SHORT) {
      large->any_short |= end > first;
      continue;
    }
    for (; first < end; first += PL_LARGE_RUN, count++)
      if (large->runs)
        large->runs[count] =
            (pl_large_run){first, (uint32_t)pl_min(end - first, PL_LARGE_RUN), (uint32_t)line};
  }
  return count;
}

/* Runs that read the same sources then come together, and share them through the cache. */
static int by_source(const void *a, const void *b, void *sources) {
  uint32_t x = ((uint32_t *)sources)[((const pl_large_run *)a)->first];
  uint32_t y = ((uint32_t *)sources)[((const pl_large_run *)b)->first];
  return (x > y) - (x < y);
}

pl_status pl_large_build(pl_large *large, pl_pool *pool, const pl_strip *strip,
                         pl_direction direction) {
  const pl_position *at = strip->large.items;
  size_t count = strip->large.count, lines = pl_strip_lines(strip, direction);
  bool forward = direction == PL_FORWARD;
  *large = (pl_large){0};
  large->start = pl_alloc(pool, PL_HOST, lines + 1, sizeof *large->start);
  large->source = pl_alloc(pool, PL_HOST, count, sizeof *large->source);
  large->value = pl_alloc(pool, PL_HOST, count, sizeof *large->value);
  if (!large->value) return pool->device->err->status;

  /* A counting sort: each line's mark starts at its end, and backs up as it is filled. */
  for (size_t k = 0; k < count; k++) large->start[forward ? at[k].row : at[k].col]++;
  for (size_t line = 0; line < lines; line++) large->start[line + 1] += large->start[line];
  for (size_t k = count; k--;) {
    uint64_t slot = --large->start[forward ? at[k].row : at[k].col];
    large->source[slot] = forward ? at[k].col : at[k].row;
    large->value[slot] = k;
  }

  large->run_count = cut_runs(large, lines);
  large->runs = pl_alloc(pool, PL_HOST, large->run_count, sizeof *large->runs);
  if (!large->runs) return pool->device->err->status;
  cut_runs(large, lines);
  qsort_r(large->runs, large->run_count, sizeof *large->runs, by_source, large->source);
  return PL_OK;
}
