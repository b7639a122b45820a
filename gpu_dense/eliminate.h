/* Gaussian elimination on the host. `host` is a CPU device, whose threads and scratch are used. */
#ifndef PL_GPU_DENSE_ELIMINATE_H
#define PL_GPU_DENSE_ELIMINATE_H

#include "field/block.h"

/* Marks each column that is independent of those before it, and returns the rank. A tall block
 * costs little when its rank is full: reading stops as soon as that is known. */
size_t pl_dense_independent_columns(pl_device *host, const pl_field *f, bool *independent,
                                    pl_block a);

/* Selects the independent columns S of the symmetric block t, and returns how many there are.
 * `out` gets the inverse of t[S, S] in those rows and columns, and zero elsewhere. */
size_t pl_dense_invert_symmetric(pl_device *host, const pl_field *f, pl_block out, bool *selected,
                                 pl_block t);

#endif
