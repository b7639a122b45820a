/* Moves a block in device memory between its two cuts: a share of the rows with all the columns
 * ("own"), and all the rows with the group's columns ("whole"). A GPU's data is staged through
 * pinned host memory. */
#ifndef PL_MPI_EXCHANGE_H
#define PL_MPI_EXCHANGE_H

#include "field/vector.h"
#include "mpi/grid.h"

typedef struct {
  const pl_grid *grid;
  pl_device *device;
  const pl_field *f;
  pl_sum_fn *sum;
  pl_block whole;
  pl_block segment;       /* the k shares of `whole` that this strip's ranks own */
  pl_block packed;        /* an own block as k narrow ones, one for each group */
  pl_block parts;         /* every strip's contribution to `segment` */
  pl_block send, receive; /* staging */
} pl_exchange;

/* For blocks of n rows and `width` columns, a multiple of k. Not collective. */
void pl_exchange_init(pl_exchange *ex, pl_pool *pool, const pl_grid *grid, const pl_field *f,
                      pl_sum_fn *sum, size_t n, size_t width);

/* Where the whole cut of `own` is kept. On a single rank, that is `own` itself. */
pl_block pl_exchange_whole(const pl_exchange *ex, pl_block own);

/* whole = own. Collective. */
void pl_exchange_spread(const pl_exchange *ex, pl_block own);

/* own = the sum of the wholes of a group's ranks. Collective; destroys the whole. */
void pl_exchange_collect(const pl_exchange *ex, pl_block own);

#endif
