/* Dense matrices mod p on a context's device: products, Gram matrices and LU.
 *
 * Nothing here is collective: each rank works alone, on its own GPU or threads. The matrices of a
 * call must share a context and a prime. A call returns when its work is done, and after a failure
 * pl_context_message says why. */
#ifndef PLANCZOS_DENSE_H
#define PLANCZOS_DENSE_H

#include "planczos/planczos.h"

PL_BEGIN_API

typedef struct pl_dense pl_dense;
typedef struct pl_dense_lu pl_dense_lu;

/* A zero matrix of at least one row and column. `prime` is as for pl_system_open. Free it, and any
 * LU, before the context. */
pl_status pl_dense_create(pl_context *context, pl_dense **out, const char *prime, size_t rows,
                          size_t cols);
void pl_dense_free(pl_dense *a);

/* Copy all the entries in or out, row by row, each as `words` words with the least significant
 * first. They are reduced on the way in; on the way out, p must fit that many words. */
pl_status pl_dense_set(pl_dense *a, const uint64_t *values, size_t words);
pl_status pl_dense_get(const pl_dense *a, uint64_t *values, size_t words);

/* c = a·b, and c = aᵀ·b. c is neither a nor b. */
pl_status pl_dense_multiply(pl_dense *c, const pl_dense *a, const pl_dense *b);
pl_status pl_dense_gram(pl_dense *c, const pl_dense *a, const pl_dense *b);

/* P·a·Q = L·U, for any shape and rank. `a` is left alone, and may then be freed. */
pl_status pl_dense_lu_create(pl_dense_lu **out, const pl_dense *a);
void pl_dense_lu_free(pl_dense_lu *lu);

size_t pl_dense_lu_rank(const pl_dense_lu *lu);

/* `factors` has a's shape, and gets L below the diagonal, without its ones, and U on and above it.
 * Entry (i, j) of L·U is a[row_order[i], col_order[j]]. */
pl_status pl_dense_lu_get(const pl_dense_lu *lu, pl_dense *factors, size_t *row_order,
                          size_t *col_order);

/* x = a⁻¹·b, where x is not b, and x = a⁻¹, for a square a. PL_NO_ANSWER if it is singular. */
pl_status pl_dense_lu_solve(const pl_dense_lu *lu, pl_dense *x, const pl_dense *b);
pl_status pl_dense_lu_invert(const pl_dense_lu *lu, pl_dense *x);

PL_END_API

#endif
