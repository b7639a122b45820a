#include "lanczos/verify.h"

#include "base/util.h"
#include "sparse/reference.h"

pl_status pl_residual(const pl_system *system, pl_pool *pool, pl_block *out, pl_matrix m,
                      pl_block x, const pl_block *b) {
  pl_context *context = system->context;
  const pl_grid *grid = &context->grid;
  size_t rows = pl_matrix_rows(&m), share = pl_grid_share(grid, rows), first = grid->rank * share;
  pl_block padded = pl_block_alloc(pool, PL_HOST, &system->field, share * grid->ranks, x.cols);
  if (pl_grid_agree(grid)) return context->err.status;
  pl_block own = pl_block_rows(padded, first, pl_grid_owned(grid, rows));
  if (b && own.rows) pl_block_copy(&context->host, own, pl_block_rows(*b, first, own.rows));
  pl_reference_submul(&context->host, &system->field, own, first, &m, x);
  if (pl_grid_agree(grid)) return context->err.status;
  pl_grid_gather(grid, padded);
  *out = pl_block_rows(padded, 0, rows);
  return PL_OK;
}

static void judge(const pl_field *f, pl_block residual, pl_block x, bool kernel, pl_error *err) {
  for (size_t col = 0; col < x.cols; col++) {
    size_t row = pl_block_first_nonzero(f, residual, col);
    if (row < residual.rows)
      pl_fail(err, PL_WRONG, "vector %zu does not satisfy equation %zu", col + 1, row + 1);
    if (kernel && pl_block_is_zero(f, x, col))
      pl_fail(err, PL_WRONG, "vector %zu is zero", col + 1);
  }
}

pl_status pl_verify(pl_system *system, const pl_vectors *x, const pl_vectors *b) {
  pl_error *err = &system->context->err;
  pl_error_clear(err);
  if (pl_vectors_fit(system, x, PL_SOLUTIONS) ||
      (b && pl_vectors_fit(system, b, PL_RIGHT_HAND_SIDES)))
    return err->status;
  if (b && b->block.cols != x->block.cols)
    return pl_fail(err, PL_BAD_INPUT, "%zu solution%s for %zu right-hand side%s", x->block.cols,
                   pl_plural(x->block.cols), b->block.cols, pl_plural(b->block.cols));

  pl_pool pool = {.device = &system->context->host};
  pl_block residual = {0};
  if (!pl_residual(system, &pool, &residual, system->matrix, x->block, b ? &b->block : NULL))
    judge(&system->field, residual, x->block, !b, err);
  pl_pool_release(&pool);
  return err->status;
}
