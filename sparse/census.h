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

/* Its parts, for a sink that does more; `self` is the census. */
void pl_census_begin(pl_census *census, pl_pool *pool, const pl_matrix *m);
void pl_census_count_small(void *self, const pl_entry *entries, size_t count);
void pl_census_count_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value);

static inline uint64_t pl_census_entries(const pl_census *c) {
  return c->units + c->small + c->large;
}

#endif
