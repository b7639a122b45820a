/* A matrix of the model in memory, drawn on all threads, for benchmarks to load many times.
 * Its dense columns are random: nothing is planted, as these matrices are not solved to the end. */
#ifndef PL_BENCH_WORKLOAD_H
#define PL_BENCH_WORKLOAD_H

#include "bench/bench.h"

typedef struct {
  size_t rows, cols;
  pl_entry *entries;
  size_t count;
  pl_field field; /* the caller sets it, for the dense values */
  pl_pool pool;
} workload;

/* Free it even if this fails. */
pl_status workload_draw(workload *w, pl_context *context, size_t rows, size_t weight);
void workload_free(workload *w);

/* Puts the sparse columns in a random order. */
void workload_shuffle(workload *w);

pl_matrix workload_matrix(workload *w);

/* Whether out = diagonal·M·in by GMP, or the same for the transpose, in a few hundred lines spread
 * from the last one back. The blocks are on the host. */
bool workload_check(workload *w, pl_direction direction, pl_block out, pl_block in,
                    const uint32_t *diagonal);

#endif
