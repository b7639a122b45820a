/* Checks of an LU by GMP, which share no arithmetic with it. Every block is on the host. */
#ifndef PL_GPU_DENSE_LU_REFERENCE_H
#define PL_GPU_DENSE_LU_REFERENCE_H

#include "gpu_dense/lu.h"

/* Whether a·x = b. */
bool pl_lu_check_product(const pl_field *f, pl_block a, pl_block x, pl_block b);

/* Whether `factors`, a copy of lu's, is reduced and has the form that proves lu's rank, and
 * P·A·Q·x = L·U·x. The identity for x checks every entry; a random column is Freivalds's test. */
bool pl_lu_check_factors(const pl_lu *lu, pl_block factors, pl_block a, pl_block x);

#endif
