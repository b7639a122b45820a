/* Which rows of the matrix a rank holds. */
#ifndef PL_MPI_DISTRIBUTE_H
#define PL_MPI_DISTRIBUTE_H

#include "mpi/grid.h"
#include "sparse/source.h"
#include "sparse/strip.h"

/* Collective. Finds where the rows of a binary file start, so that a rank can read just its own. */
pl_status pl_distribute_index(pl_source *source, pl_pool *pool, const pl_grid *grid);

/* Loads this rank's strip, and gives the row at which it starts. Strips hold about equal numbers of
 * nonzeros, and may be empty. Without an index a rank reads all rows and keeps its own. This is
 * not collective. Free the strip even if it fails. */
pl_status pl_distribute(pl_strip *strip, size_t *first_row, const pl_grid *grid, pl_device *host,
                        const pl_field *f, const pl_matrix *m, bool dense_apart);

#endif
