/* Solutions: solve B·X = D1·Mᵀ·D2·b, and take x = D1·X.
 *
 * That has a solution even when M·x = b has none. If r = b − M·x is not zero, u = D2·r has uᵀM = 0
 * and, unless it vanishes by chance, uᵀb ≠ 0: a proof that there is no solution. */
#include "lanczos/attempts.h"
#include "lanczos/certificate.h"
#include "lanczos/passes.h"
#include "lanczos/verify.h"

static pl_status attempt(pl_operator *op, pl_pool *pool, const pl_problem *problem,
                         pl_vectors **answer) {
  pl_context *context = op->context;
  const pl_block *b = &problem->b;
  pl_block r = pl_operator_share(op, pool, b->cols), share = pl_operator_share(op, pool, b->cols);
  pl_block x = {0}, residual = {0};
  if (pl_grid_agree(&context->grid) || pl_operator_project(op, r, *b) ||
      pl_passes_solve(op, share, r, false) || pl_operator_lift(op, pool, &x, share) ||
      pl_residual(op->system, pool, &residual, op->system->matrix, x, b))
    return context->err.status;
  if (!pl_block_all_zero(residual)) {
    pl_operator_scale(op, residual, PL_KEY_D2, 0);
    return pl_certify(op->system, pool, problem->certificate, residual, *b,
                      pl_operator_key(op, PL_KEY_CERTIFICATE));
  }
  if (pl_vectors_alloc(op->system, answer, x.rows, x.cols)) return context->err.status;
  pl_block_copy(&context->host, (*answer)->block, x);
  return PL_OK;
}

pl_status pl_solve_or_refute(pl_system *system, pl_vectors **x, pl_vectors **u,
                             const pl_vectors *b) {
  *x = *u = NULL;
  pl_error_clear(&system->context->err);
  if (pl_vectors_fit(system, b, PL_RIGHT_HAND_SIDES)) return PL_BAD_INPUT;
  pl_status status = pl_attempts_run(system, &(pl_problem){attempt, b->block.cols, b->block, u}, x);
  if (status == PL_NO_ANSWER) return status;
  pl_vectors_free(*u);
  *u = NULL;
  return status;
}

pl_status pl_solve(pl_system *system, pl_vectors **x, const pl_vectors *b) {
  pl_vectors *u;
  pl_status status = pl_solve_or_refute(system, x, &u, b);
  pl_vectors_free(u);
  return status;
}
