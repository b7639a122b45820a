/* Moves some columns of a block in device memory between its two cuts: a share of the rows with all
 * of those columns ("own"), and all the rows with the group's 1/k of them ("whole").
 *
 * Each move is collective, and has a beginning and an end, so that other work can go between. */
#ifndef PL_MPI_EXCHANGE_H
#define PL_MPI_EXCHANGE_H

#include "field/vector.h"
#include "mpi/grid.h"
#include "planczos/planczos.h"

/* A block, and its copy in pinned memory; or the same block twice, if MPI can reach the device. */
typedef struct {
  pl_block device, wire;
} pl_mirror;

typedef struct {
  pl_grid *grid;
  pl_device *device;
  const pl_field *f;
  pl_sum_fn *sum;
  size_t first_col;
  pl_mirror whole;
  pl_mirror segment; /* the k shares of `whole` that this strip's ranks own */
  pl_mirror packed;  /* the own columns as k narrow blocks, one for each group */
  pl_mirror parts;   /* every strip's contribution to `segment` */
  MPI_Request *requests;
  int pending;
} pl_exchange;

/* Whether MPI is to be given pointers to a GPU's memory. */
bool pl_exchange_is_direct(pl_exchange_choice choice);

/* For `cols` columns, a multiple of k, from `first_col` on, of blocks of n rows. Not collective. */
void pl_exchange_init(pl_exchange *ex, pl_pool *pool, pl_grid *grid, const pl_field *f,
                      pl_sum_fn *sum, size_t n, size_t first_col, size_t cols);

/* Where the whole cut of `own` is kept. On a single rank, that is `own` itself. */
pl_block pl_exchange_whole(const pl_exchange *ex, pl_block own);

/* whole = own */
void pl_exchange_begin_spread(pl_exchange *ex, pl_block own);
void pl_exchange_end_spread(pl_exchange *ex);

/* own = the sum of the wholes of a group's ranks. Destroys the whole. */
void pl_exchange_begin_collect(pl_exchange *ex);
void pl_exchange_end_collect(pl_exchange *ex, pl_block own);

#endif
