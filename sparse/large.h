/* The full-size coefficients of a strip, by line, for either back end.
 *
 * A short line, such as a row's dense values, is one dot product. A long one, such as a whole dense
 * column, is cut into runs that are summed in parallel. */
#ifndef PL_SPARSE_LARGE_H
#define PL_SPARSE_LARGE_H

#include "sparse/strip.h"

enum { PL_LARGE_SHORT = 16, PL_LARGE_RUN = 512 };

typedef struct {
  uint64_t first;
  uint32_t count, line;
} pl_large_run;

typedef struct {
  uint64_t *start;    /* line i has the entries from start[i] to start[i + 1] */
  uint32_t *source;   /* what each entry multiplies */
  uint64_t *value;    /* its index in the strip's values, which both directions share */
  pl_large_run *runs; /* of the lines longer than PL_LARGE_SHORT, in the order of their sources */
  size_t run_count;
  bool any_short; /* whether a short line has an entry */
} pl_large;

/* Builds it in the pool's host memory. */
pl_status pl_large_build(pl_large *large, pl_pool *pool, const pl_strip *strip,
                         pl_direction direction);

#endif
