/* Proofs that M·x = b has no solution: a u with uᵀM = 0 and uᵀb ≠ 0. */
#ifndef PL_LANCZOS_CERTIFICATE_H
#define PL_LANCZOS_CERTIFICATE_H

#include "lanczos/context.h"

/* Collective. `candidates` has a column for each of b's, which is zero if that one is solved. Ends
 * with PL_NO_ANSWER and the proof in `*out` if they refute all the others, or else PL_WRONG. */
pl_status pl_certify(pl_system *system, pl_pool *pool, pl_vectors **out, pl_block candidates,
                     pl_block b, uint64_t key);

#endif
