/* Kernel vectors: draw Y, solve B·X = B·Y, and take D1·(X − Y).
 *
 * X lies in the range of B. So while the vectors found span less than the kernel, another column
 * adds no rank only if its Y falls in a proper subspace, which has a probability of 1/p at most.
 * Enough such columns are the evidence that the kernel has been exhausted. */
#include "base/util.h"
#include "field/integer.h"
#include "gpu_dense/eliminate.h"
#include "lanczos/attempts.h"
#include "lanczos/passes.h"
#include "lanczos/verify.h"

/* A vector is light with at most this many nonzeros, and at most one in this many entries. */
enum { LIGHT_WEIGHT = 16, LIGHT_SHARE = 4 };

/* The least t with p^t ≥ 2^64. */
static size_t spare_columns(const pl_field *f) {
  size_t t = 1;
  for (unsigned __int128 power = f->p[0]; f->bits <= 64 && !(power >> 64); power *= f->p[0]) t++;
  return t;
}

/* Scales a column so that its first nonzero entry is 1. */
static void normalise(const pl_field *f, pl_block x, size_t col) {
  size_t first = pl_block_first_nonzero(f, x, col);
  if (first == x.rows) return;
  pl_word factor[PL_MAX_WORDS];
  pl_field_invert(f, factor, pl_at(x, first, col));
  pl_field_to_montgomery(f, factor, factor);
  for (size_t i = first; i < x.rows; i++)
    pl_field_mul_montgomery(f, pl_at(x, i, col), pl_at(x, i, col), factor);
}

/* `*out` = D1·(X − Y), normalised and checked with GMP. */
static pl_status sample_kernel(pl_operator *op, pl_pool *pool, pl_block *out, pl_block y,
                               pl_block by) {
  pl_error *err = &op->context->err;
  pl_block x = pl_operator_share(op, pool, y.cols), residual = {0};
  if (pl_grid_agree(&op->context->grid) || pl_passes_solve(op, x, by, true)) return err->status;
  for (size_t i = 0; i < x.rows * x.cols; i++)
    pl_field_sub(op->f, pl_at(x, 0, i), pl_at(x, 0, i), pl_at(y, 0, i));
  if (pl_operator_lift(op, pool, out, x)) return err->status;
  for (size_t j = 0; j < x.cols; j++) normalise(op->f, *out, j);

  if (pl_residual(op->system, pool, &residual, op->system->matrix, *out, NULL)) return err->status;
  for (size_t j = 0; j < x.cols; j++)
    if (!pl_block_is_zero(op->f, residual, j))
      return pl_fail(err, PL_WRONG, "a vector is in the kernel of B but not of the matrix");
  return PL_OK;
}

/* The evidence that no more vectors exist speaks of the B that the device applied. Check on one
 * random column, with GMP, that this was the input's. */
static pl_status check_operator(const pl_operator *op, pl_pool *pool, pl_block y, pl_block by) {
  pl_context *context = op->context;
  const pl_system *system = op->system;
  pl_block column = pl_operator_share(op, pool, 1), in = {0}, image = {0}, out = {0};
  if (column.data) pl_block_copy_cols(&context->host, column, 0, y, 0, 1);
  if (pl_operator_lift(op, pool, &in, column) ||
      pl_residual(system, pool, &image, system->matrix, in, NULL))
    return context->err.status;
  pl_operator_scale(op, image, PL_KEY_D2, 0);
  if (pl_residual(system, pool, &out, pl_matrix_transpose(system->matrix), image, NULL))
    return context->err.status;

  size_t first = context->grid.rank * op->share;
  pl_block own = pl_block_rows(out, first, pl_grid_owned(&context->grid, op->n));
  pl_operator_scale(op, own, PL_KEY_D1, first);
  if (!pl_block_same_col(own, by, 0))
    pl_fault(context, "%s: a product differs from GMP's", context->device.name);
  return pl_grid_agree(&context->grid);
}

static pl_status attempt(pl_operator *op, pl_pool *pool, const pl_problem *problem,
                         pl_vectors **answer) {
  pl_context *context = op->context;
  size_t wanted = problem->count, cols = wanted + spare_columns(op->f) - 1;
  pl_block y = pl_operator_share(op, pool, cols), by = pl_operator_share(op, pool, cols);
  pl_block samples = {0};
  bool *independent = pl_alloc(pool, PL_HOST, cols, sizeof *independent);
  if (pl_grid_agree(&context->grid)) return context->err.status;
  pl_operator_random(op, y, pl_operator_key(op, PL_KEY_KERNEL));
  if (pl_operator_apply_host(op, by, y) || sample_kernel(op, pool, &samples, y, by))
    return context->err.status;

  size_t found =
      pl_min(pl_dense_independent_columns(&context->host, op->f, independent, samples), wanted);
  if (pl_grid_agree(&context->grid) || (found < wanted && check_operator(op, pool, y, by)))
    return context->err.status;
  if (!found) return pl_fail(&context->err, PL_NO_ANSWER, "the kernel is {0}");

  if (pl_vectors_alloc(op->system, answer, op->n, found)) return context->err.status;
  for (size_t j = 0, kept = 0; kept < found; j++)
    if (independent[j]) pl_block_copy_cols(&context->host, (*answer)->block, kept++, samples, j, 1);
  return PL_OK;
}

/* Such a vector comes from a flaw in the matrix, and tells nothing of the rest of it. */
static void warn_if_light(const pl_system *system, pl_block x, size_t col) {
  char names[LIGHT_WEIGHT * sizeof ", 4294967295"], *at = names;
  size_t weight = 0;
  for (size_t i = 0; i < x.rows; i++) {
    if (pl_field_is_zero(&system->field, pl_at(x, i, col))) continue;
    if (++weight > pl_min(LIGHT_WEIGHT, x.rows / LIGHT_SHARE)) return;
    at += sprintf(at, "%s%zu", weight > 1 ? ", " : "", i + 1);
  }
  pl_note(system->context, PL_NOTE_WARNING,
          "kernel vector %zu has weight %zu, in %s%s %s (counting from 1): %s", col + 1, weight,
          system->matrix.transposed ? "row" : "column", pl_plural(weight), names,
          weight == 1 ? "it is empty" : "they are dependent by themselves");
}

pl_status pl_kernel(pl_system *system, pl_vectors **x, size_t count) {
  pl_context *context = system->context;
  *x = NULL;
  pl_error_clear(&context->err);
  if (!count) return pl_fail(&context->err, PL_BAD_INPUT, "the count must be at least 1");
  size_t wanted = pl_clamp(pl_system_unknowns(system), 1, count);
  if (pl_attempts_run(system, &(pl_problem){attempt, .count = wanted}, x))
    return context->err.status;
  if (pl_vectors_count(*x) < count)
    pl_note(context, PL_NOTE_WARNING, "the kernel has dimension %zu, fewer than the %zu asked for",
            pl_vectors_count(*x), count);
  for (size_t j = 0; j < pl_vectors_count(*x); j++) warn_if_light(system, (*x)->block, j);
  return PL_OK;
}
