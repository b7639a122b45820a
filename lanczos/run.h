/* The variables of one run of the recurrence, for the files that share it. */
#ifndef PL_LANCZOS_RUN_H
#define PL_LANCZOS_RUN_H

#include "lanczos/guard.h"
#include "lanczos/operator.h"
#include "lanczos/step.h"

typedef struct {
  pl_operator *op;
  pl_context *context;
  pl_step step;
  uint64_t iterations; /* in this pass, with those of earlier processes */

  /* On the device. R is [lead | extra]. */
  pl_window window;
  pl_block x, lead, extra;
} pl_run;

/* Collective, once BV and T are known and before the step is planned. A fault if the variables are
 * not what the recurrence makes them. It uses the window's spare block. */
pl_status pl_run_check(pl_run *run);

/* Copies the variables to the guard's good state, or back. The first is collective. */
pl_status pl_run_keep(const pl_run *run, pl_guard *guard);
void pl_run_restore(pl_run *run, const pl_state *state);

#endif
