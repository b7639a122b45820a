/* Whole solves, on all the ranks, of a generated matrix whose kernel is known to be one line.
 * The prime is large, so a solve that needs a second attempt has met a fault. */
#include "base/util.h"
#include "cli/selftest/trial.h"
#include "lanczos/step.h"
#include "sparse/model.h"
#include "sparse/reference.h"

enum { ROWS = 61, WEIGHT = 12 };

typedef struct {
  pl_model model;
  pl_system system;
  pl_vectors *x;
} problem;

/* `each` is the block's width in each group. */
static bool pose(trial *t, problem *p, size_t each, bool left) {
  pl_context *context = t->context;
  context->options.block = context->grid.k * pl_min(each, PL_MAX_BLOCK / context->grid.k);
  pl_model_init(&p->model, &t->pool, &t->field, ROWS, WEIGHT, pl_stream_next(&t->random));
  p->system =
      (pl_system){.context = context, .field = t->field, .matrix = pl_model_matrix(&p->model)};
  p->system.matrix.transposed = left;
  p->x = NULL;
  return !pl_grid_agree(&context->grid);
}

/* Only PL_FAILED stays on the context, to end the selftest with its message. */
static bool conclude(trial *t, problem *p, bool good) {
  pl_vectors_free(p->x);
  if (t->context->err.status != PL_FAILED) pl_error_clear(&t->context->err);
  return good && t->context->statistics.attempts == 1;
}

/* Whether x = c·y for the c that makes their last entries equal, that of y being 1. */
static bool proportional(const pl_field *f, pl_block x, pl_block y) {
  mpz_t difference, a, b;
  mpz_init(difference);
  bool same = true;
  for (size_t i = 0; i < x.rows; i++) {
    mpz_mul(difference, pl_field_view(f, a, pl_at(x, x.rows - 1, 0)),
            pl_field_view(f, b, pl_at(y, i, 0)));
    mpz_sub(difference, difference, pl_field_view(f, a, pl_at(x, i, 0)));
    same &= mpz_divisible_p(difference, pl_field_view(f, a, f->p)) != 0;
  }
  mpz_clear(difference);
  return same;
}

bool check_kernel(trial *t) {
  problem p;
  if (!pose(t, &p, 1, false)) return false;
  bool good = !pl_kernel(&p.system, &p.x, 1) && proportional(&t->field, p.x->block, p.model.kernel);
  return conclude(t, &p, good);
}

/* The block is wide enough for the device's LU. */
bool check_left_kernel(trial *t) {
  problem p;
  size_t each = 9;
  while (!pl_step_is_wide(&t->field, each)) each += 2;
  if (!pose(t, &p, each, true)) return false;
  bool good = !pl_kernel(&p.system, &p.x, 2) && pl_vectors_count(p.x) == 1 &&
              !pl_verify(&p.system, p.x, NULL);
  return conclude(t, &p, good);
}

bool check_solve(trial *t) {
  enum { SIDES = 5 };
  problem p;
  pl_vectors b = {t->field, pl_block_alloc(&t->pool, PL_HOST, &t->field, ROWS, SIDES), {0}};
  pl_block planted = trial_block(t, ROWS, SIDES);
  if (!pose(t, &p, 3, false)) return false;
  pl_reference_submul(&t->context->host, &t->field, b.block, 0, &p.system.matrix, planted);
  return conclude(t, &p, !pl_solve(&p.system, &p.x, &b) && !pl_verify(&p.system, p.x, &b));
}

bool check_inconsistent(trial *t) {
  problem p;
  pl_vectors b = {t->field, pl_block_alloc(&t->pool, PL_HOST, &t->field, ROWS, 1), {0}};
  if (!pose(t, &p, 2, false)) return false;
  pl_block_random(&t->field, b.block, 0, pl_stream_next(&t->random));
  return conclude(t, &p, pl_solve(&p.system, &p.x, &b) == PL_NO_ANSWER);
}
