/* One run of block Lanczos; step.h has the recurrence. */
#ifndef PL_LANCZOS_RECURRENCE_H
#define PL_LANCZOS_RECURRENCE_H

#include "lanczos/operator.h"

/* Collective. Runs from the block `first` until the Krylov space ends, and gives the x in that
 * space for which B·x − R is orthogonal to it. R is the first `lead` columns of `first`, then
 * `extra`. Barring a breakdown, the lead columns are solved; the others are if they lie in the
 * space. All three blocks are shares on the host.
 *
 * The operator's guard says when to check and keep the state, and may have one to resume from. */
pl_status pl_recurrence_run(pl_operator *op, pl_block x, pl_block first, size_t lead,
                            pl_block extra);

#endif
