/* Gaussian elimination on the host, a row at a time, for choosing columns. */
#ifndef PL_GPU_DENSE_ELIMINATE_H
#define PL_GPU_DENSE_ELIMINATE_H

#include "field/block.h"

/* Marks each column that is independent of those before it, and returns the rank. A tall block
 * costs little when its rank is full: reading stops as soon as that is known. `host` is a CPU
 * device, whose scratch is used. */
size_t pl_dense_independent_columns(pl_device *host, const pl_field *f, bool *independent,
                                    pl_block a);

#endif
