/* A matrix whose rows lie in the callers' memory, some on each rank.
 *
 * A scan is collective: each rank in turn broadcasts its rows, a chunk at a time, so that none
 * holds more of the others' rows than it keeps. */
#ifndef PL_MPI_ROWS_H
#define PL_MPI_ROWS_H

#include "mpi/grid.h"
#include "planczos/planczos.h"
#include "sparse/source.h"

/* Collective. Checks the rows, whose arrays must outlive `m`, as must the pool and the grid. */
pl_status pl_rows_open(pl_matrix *m, pl_pool *pool, const pl_grid *grid, const pl_rows *own);

#endif
