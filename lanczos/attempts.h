/* Loads the matrix, and tries a problem with new random choices until they are lucky. */
#ifndef PL_LANCZOS_ATTEMPTS_H
#define PL_LANCZOS_ATTEMPTS_H

#include "lanczos/operator.h"

/* Collective. The block width of the first attempt: the option's, or the one that should be
 * fastest. */
size_t pl_first_width(const pl_system *system);

/* Collective. Puts this rank's strip on the pool's device, laid out for blocks of that width. */
pl_status pl_load(pl_system *system, pl_pool *pool, pl_resident *resident, size_t width);

/* One try, which ends with an agreed status: PL_WRONG, with the reason, asks for another. `pool` is
 * on the host, and is released afterwards. */
typedef pl_status pl_attempt_fn(const pl_operator *op, pl_pool *pool, const void *problem,
                                pl_vectors **answer);

/* Collective. `*answer` is NULL unless the status is PL_OK. */
pl_status pl_attempts_run(pl_system *system, pl_attempt_fn *attempt, const void *problem,
                          pl_vectors **answer);

#endif
