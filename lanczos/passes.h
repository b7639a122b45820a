/* B·X = R for any number of columns, in as many runs of the recurrence as it takes: nearly always
 * one, and more only if B has a repeated eigenvalue and R is wider than the block. */
#ifndef PL_LANCZOS_PASSES_H
#define PL_LANCZOS_PASSES_H

#include "lanczos/operator.h"

/* Collective, on shares on the host. R lies in the range of B, and so will x, which starts zeroed.
 * That makes x the same for every block width. `random` says whether R is random.
 * PL_WRONG after a breakdown. */
pl_status pl_passes_solve(pl_operator *op, pl_block x, pl_block r, bool random);

#endif
