/* Counts of a matrix's entries, from one scan. */
#ifndef PL_SPARSE_CENSUS_H
#define PL_SPARSE_CENSUS_H

#include "sparse/source.h"

typedef struct {
  uint64_t *row_weight, *col_weight;
  uint64_t units; /* entries that are ±1 */
  uint64_t small; /* the others that fit 32 bits */
  uint64_t large;
} pl_census;

/* The weights live in the pool's host memory. */
pl_status pl_census_take(pl_census *census, pl_pool *pool, const pl_matrix *m);

#endif
