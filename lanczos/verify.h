/* Checks by GMP against the input, with the rows shared among the ranks. */
#ifndef PL_LANCZOS_VERIFY_H
#define PL_LANCZOS_VERIFY_H

#include "lanczos/context.h"

/* Collective. `*out` = b − m·x, whole on every rank and in the pool's host memory. m is the
 * system's matrix or its transpose; a NULL b stands for zero. */
pl_status pl_residual(const pl_system *system, pl_pool *pool, pl_block *out, pl_matrix m,
                      pl_block x, const pl_block *b);

#endif
