#include "lanczos/certificate.h"

#include <string.h>

#include "base/enumerate.h"
#include "base/util.h"
#include "lanczos/verify.h"
#include "sparse/reference.h"

/* Marks the columns of b that column j of u refutes. Returns how many were not marked before. */
static size_t mark_refuted(const pl_field *f, bool *refuted, pl_block u, size_t j, pl_block b) {
  size_t count = 0;
  for (size_t k = 0; k < b.cols; k++) {
    if (refuted[k]) continue;
    pl_word product[PL_MAX_WORDS];
    pl_reference_dot(f, product, u, j, b, k);
    refuted[k] = !pl_field_is_zero(f, product);
    count += refuted[k];
  }
  return count;
}

/* PL_WRONG unless uᵀM = 0. */
static pl_status check_annihilates(pl_system *system, pl_pool *pool, pl_block u) {
  pl_error *err = &system->context->err;
  pl_block u_m = {0};
  if (pl_residual(system, pool, &u_m, pl_matrix_transpose(system->matrix), u, NULL))
    return err->status;
  for (size_t j = 0; j < u.cols; j++) {
    size_t unknown = pl_block_first_nonzero(&system->field, u_m, j);
    if (unknown < u_m.rows)
      pl_fail(err, PL_WRONG, "certificate %zu does not cancel unknown %zu", j + 1, unknown + 1);
  }
  return err->status;
}

/* A random combination of the candidates, then the candidates. Unless p is small, the first is all
 * the proof that is needed. */
static pl_block add_mixture(pl_system *system, pl_pool *pool, pl_block candidates, uint64_t key) {
  pl_device *host = &system->context->host;
  const pl_field *f = &system->field;
  pl_block weights = pl_block_alloc(pool, PL_HOST, f, candidates.cols, 1);
  pl_block mixture = pl_block_alloc(pool, PL_HOST, f, candidates.rows, 1);
  pl_block all = pl_block_alloc(pool, PL_HOST, f, candidates.rows, 1 + candidates.cols);
  if (!all.data) return all;
  pl_block_random(f, weights, 0, key);
  pl_dense_update_cpu(host, f, mixture, (pl_update){.left = candidates, .right = weights});
  pl_block_copy_cols(host, all, 0, mixture, 0, 1);
  pl_block_copy_cols(host, all, 1, candidates, 0, candidates.cols);
  return all;
}

pl_status pl_certify(pl_system *system, pl_pool *pool, pl_vectors **out, pl_block candidates,
                     pl_block b, uint64_t key) {
  pl_context *context = system->context;
  const pl_field *f = &system->field;
  pl_block all = add_mixture(system, pool, candidates, key);
  bool *refuted = pl_alloc(pool, PL_HOST, b.cols, sizeof *refuted);
  size_t *kept = pl_alloc(pool, PL_HOST, all.cols, sizeof *kept), count = 0, unsolved = 0;
  if (check_annihilates(system, pool, all)) return context->err.status;

  for (size_t k = 0; k < b.cols; k++) unsolved += !pl_block_is_zero(f, candidates, k);
  size_t left = unsolved;
  for (size_t j = 0; j < all.cols && left; j++) {
    size_t more = mark_refuted(f, refuted, all, j, b);
    if (more) kept[count++] = j;
    left -= more;
  }
  if (left)
    return pl_fail(&context->err, PL_WRONG, "neither a solution nor a proof that there is none");

  if (pl_vectors_alloc(system, out, b.rows, count)) return context->err.status;
  for (size_t j = 0; j < count; j++)
    pl_block_copy_cols(&context->host, (*out)->block, j, all, kept[j], 1);
  return pl_fail(&context->err, PL_NO_ANSWER,
                 "the system is inconsistent: right-hand side%s %s %s no solution",
                 pl_plural(unsolved), pl_enumerate(refuted, b.cols).text,
                 unsolved == 1 ? "has" : "have");
}

pl_status pl_verify_certificate(pl_system *system, bool *refuted, const pl_vectors *u,
                                const pl_vectors *b) {
  pl_error *err = &system->context->err;
  pl_error_clear(err);
  if (pl_vectors_fit(system, u, PL_CERTIFICATES) || pl_vectors_fit(system, b, PL_RIGHT_HAND_SIDES))
    return err->status;
  memset(refuted, 0, b->block.cols * sizeof *refuted);
  pl_pool pool = {.device = &system->context->host};
  size_t count = 0;
  if (!check_annihilates(system, &pool, u->block))
    for (size_t j = 0; j < u->block.cols; j++)
      count += mark_refuted(&system->field, refuted, u->block, j, b->block);
  pl_pool_release(&pool);
  if (!count)
    pl_fail(err, PL_WRONG, "it proves nothing: its product with each right-hand side is 0");
  return err->status;
}
