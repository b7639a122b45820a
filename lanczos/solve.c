/* Solutions: solve B·X = D1·Mᵀ·D2·b, and take x = D1·X.
 *
 * That has a solution even when M·x = b has none. If r = b − M·x is not zero, u = D2·r has uᵀM = 0
 * and, unless it vanishes by chance, uᵀb ≠ 0: a proof that there is no solution. */
#include "lanczos/attempts.h"
#include "lanczos/passes.h"
#include "lanczos/verify.h"
#include "sparse/reference.h"

/* Ends with PL_NO_ANSWER if a column of the residual gives the proof, and PL_WRONG if none does. */
static pl_status refute(const pl_operator *op, pl_pool *pool, pl_block residual, pl_block b) {
  pl_error *err = &op->context->err;
  pl_block u = residual, u_m = {0};
  pl_operator_scale(op, u, PL_KEY_D2, 0);
  if (pl_residual(op->system, pool, &u_m, pl_matrix_transpose(op->system->matrix), u, NULL))
    return err->status;
  for (size_t j = 0; j < b.cols; j++) {
    pl_word u_b[PL_MAX_WORDS];
    pl_reference_dot(op->f, u_b, u, j, b, j);
    if (pl_block_is_zero(op->f, u_m, j) && !pl_field_is_zero(op->f, u_b))
      return pl_fail(err, PL_NO_ANSWER,
                     "the system is inconsistent: right-hand side %zu has no solution", j + 1);
  }
  return pl_fail(err, PL_WRONG, "neither a solution nor a proof that there is none");
}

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
  for (size_t j = 0; j < b->cols; j++)
    if (!pl_block_is_zero(op->f, residual, j)) return refute(op, pool, residual, *b);

  if (pl_vectors_create(op->system, answer, x.rows, x.cols)) return context->err.status;
  pl_block_copy(&context->host, (*answer)->block, x);
  return PL_OK;
}

pl_status pl_solve(pl_system *system, pl_vectors **x, const pl_vectors *b) {
  *x = NULL;
  pl_error_clear(&system->context->err);
  if (pl_vectors_fit(system, b, PL_RIGHT_HAND_SIDES)) return PL_BAD_INPUT;
  return pl_attempts_run(system, &(pl_problem){attempt, b->block.cols, b->block}, x);
}
