/* Loads the matrix and tries a problem until it succeeds: again from a good state after a fault,
 * and with new random choices after bad luck. */
#ifndef PL_LANCZOS_ATTEMPTS_H
#define PL_LANCZOS_ATTEMPTS_H

#include "lanczos/operator.h"

/* Collective. Puts this rank's strip on the pool's device, laid out for blocks of that width. */
pl_status pl_load(pl_system *system, pl_pool *pool, pl_resident *resident, size_t width);

typedef struct pl_problem {
  /* One try, which ends with an agreed status: PL_WRONG, with the reason, asks for another. `pool`
   * is on the host, and is released afterwards. */
  pl_status (*attempt)(pl_operator *op, pl_pool *pool, const struct pl_problem *problem,
                       pl_vectors **answer);
  size_t count;             /* of the vectors wanted */
  pl_block b;               /* the right-hand sides; none for a kernel */
  pl_vectors **certificate; /* gets the proof that some of those have no solution */
} pl_problem;

/* Collective. `*answer` is NULL unless the status is PL_OK. */
pl_status pl_attempts_run(pl_system *system, const pl_problem *problem, pl_vectors **answer);

#endif
