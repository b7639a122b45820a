/* What is behind a pl_ntt_plan. */
#ifndef PL_PRIMITIVES_NTT_PLAN_H
#define PL_PRIMITIVES_NTT_PLAN_H

#include "planczos/ntt.h"
#include "primitives/butterfly/call.h"

struct pl_ntt_plan {
  pl_queue *queue;
  pl_field field;
  size_t longest;
  pl_word root[PL_MAX_WORDS]; /* of order `longest` */

  /* On the device. The roots of a shorter transform are the first of a longer one's. */
  pl_pool pool;
  pl_word *roots;           /* as pl_modular_fn takes them */
  const pl_word *r_squared; /* for the kernels' R */

  pl_pool factors_pool;
  pl_word *factors; /* room for those of a product */
  size_t factors_capacity;
};

/* Refuses a length that the plan has no roots for. */
pl_status pl_ntt_check_length(pl_call *call, const pl_ntt_plan *plan, size_t length);

#endif
