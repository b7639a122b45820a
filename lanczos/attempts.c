#include "lanczos/attempts.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "base/util.h"
#include "lanczos/arrange.h"
#include "lanczos/guard.h"
#include "mpi/distribute.h"

enum {
  WIDEST_RETRY = 32,
  /* With a large prime, a second failure points to the hardware; with a small one, to luck. */
  ATTEMPTS = 3,
  SMALL_PRIME_ATTEMPTS = 16
};

typedef struct {
  pl_system *system;
  pl_context *context;
  const pl_problem *problem;
  pl_guard guard;
  pl_pool pool; /* of the strip */
  pl_resident strip;
  bool replayed; /* this attempt's end has been run a second time */
} job;

pl_status pl_load(pl_system *system, pl_pool *pool, pl_resident *resident, size_t width) {
  pl_context *context = system->context;
  double start = pl_now();
  pl_strip strip;
  if (!pl_distribute(
          &strip, &resident->first_row, &context->grid, &context->host, &system->field,
          &system->matrix,
          pl_cost_dense_apart(pl_size_of(system, 1), context->grid.s, context->device.is_gpu)))
    resident->product =
        context->backend->layout(pool, &system->field, &strip, pl_operator_columns(system, width));
  resident->panel = strip.panel;
  resident->panel.values = pl_block_clone(pool, PL_DEVICE, strip.panel.values);
  uint64_t totals[] = {strip.nonzeros, strip.hash};
  pl_grid_add(context->grid.group, totals, PL_LENGTH(totals));
  context->statistics.nonzeros = totals[0];
  resident->matrix_hash = totals[1];
  resident->rows = strip.rows;
  pl_strip_free(&strip);
  if (!pl_grid_agree(&context->grid) && !pl_grid_same(&context->grid, totals, sizeof totals))
    pl_fail(&context->err, PL_BAD_INPUT, "%s: the entries are not those that rank 0 found",
            system->matrix.sparse.path);
  context->statistics.load_seconds += pl_now() - start;
  return pl_grid_agree(&context->grid);
}

static pl_identity identify(const pl_system *system, const pl_problem *problem) {
  const pl_options *options = &system->context->options;
  pl_block b = problem->b;
  pl_identity identity = {.equations = pl_system_equations(system),
                          .unknowns = pl_system_unknowns(system),
                          .left = system->matrix.transposed,
                          .count = problem->count,
                          .rhs_hash = b.cols ? pl_hash(b.data, pl_block_bytes(b), 0) | 1 : 0,
                          .seed = options->seed,
                          .first_width = options->block};
  memcpy(identity.prime, system->field.p, pl_field_bytes(&system->field));
  return identity;
}

static void describe(const pl_system *system) {
  const pl_statistics *s = &system->context->statistics;
  pl_note(system->context, PL_NOTE_INFO,
          "%zu x %zu, %" PRIu64
          " nonzeros, %zu-bit prime; grid %zux%zu, block %zu; loaded in %.1f s",
          pl_system_equations(system), pl_system_unknowns(system), s->nonzeros, system->field.bits,
          s->grid_k, s->grid_s, s->block, s->load_seconds);
}

static pl_status begin(job *j) {
  pl_context *context = j->context;
  pl_statistics *s = &context->statistics;
  pl_identity *identity = &j->guard.store.identity;
  if (pl_guard_open(&j->guard, j->system, identify(j->system, j->problem)))
    return context->err.status;
  s->seed = identity->seed;
  s->block = j->guard.store.width ? j->guard.store.width : identity->first_width;
  if (pl_arrange(j->system, j->problem->count, &s->block)) return context->err.status;
  s->grid_k = context->grid.k;
  s->grid_s = context->grid.s;
  if (pl_cancelled(context))
    pl_fail(&context->err, PL_STOPPED, "stopped before loading the matrix");
  if (pl_grid_agree(&context->grid) || pl_load(j->system, &j->pool, &j->strip, s->block))
    return context->err.status;
  describe(j->system);
  if (!identity->first_width) identity->first_width = s->block;
  identity->matrix_hash = j->strip.matrix_hash;
  return pl_guard_resume(&j->guard);
}

static pl_status try_once(job *j, pl_vectors **answer) {
  pl_context *context = j->context;
  pl_statistics *s = &context->statistics;
  pl_pool on_device = {.device = &context->device}, on_host = {.device = &context->host};
  pl_operator op;
  s->attempts = j->guard.attempt + 1;
  if (j->guard.resuming) s->block = j->guard.good.place.width;
  if (!pl_operator_init(&op, &on_device, j->system, &j->guard, j->strip, s->block,
                        pl_random(s->seed, j->guard.attempt)))
    j->problem->attempt(&op, &on_host, j->problem, answer);
  pl_pool_release(&on_host);
  pl_pool_release(&on_device);
  return pl_grid_agree(&context->grid);
}

/* The fault may lie in the matrix itself, and all else on the device is made anew anyway. */
static pl_status roll_back(job *j) {
  pl_pool_release(&j->pool);
  if (pl_guard_roll_back(&j->guard) ||
      pl_load(j->system, &j->pool, &j->strip, j->context->statistics.block))
    return j->context->err.status;
  if (j->strip.matrix_hash == j->guard.store.identity.matrix_hash) return PL_OK;
  return pl_fail(&j->context->err, PL_BAD_INPUT, "%s: the entries have changed during the run",
                 j->system->matrix.sparse.path);
}

static pl_status start_afresh(job *j) {
  pl_context *context = j->context;
  pl_statistics *s = &context->statistics;
  bool small = pl_is_small_prime(&j->system->field);
  pl_error reason = context->err;
  pl_error_clear(&context->err);
  if (s->attempts >= (small ? SMALL_PRIME_ATTEMPTS : ATTEMPTS))
    return pl_fail(
        &context->err, PL_FAILED, "gave up after %" PRIu64 " attempts: %s; %s", s->attempts,
        reason.message,
        small ? "the prime is too small for this matrix" : "try 'planczos selftest' on every node");
  if (small && 2 * s->block <= WIDEST_RETRY) s->block *= 2;
  pl_note(context, PL_NOTE_WARNING,
          "attempt %" PRIu64 " failed: %s; retrying with a new seed and block %zu", s->attempts,
          reason.message, s->block);
  pl_guard_forget(&j->guard);
  j->guard.attempt++;
  j->replayed = false;
  return PL_OK;
}

/* Turns PL_WRONG into PL_OK, ready for another try, or into a failure. With a large prime a wrong
 * answer is more likely a fault after the last check than bad luck, so the end is redone once. */
static pl_status recover(job *j) {
  bool fault = j->context->fault;
  j->context->fault = false;
  pl_grid_any(&j->context->grid, &fault, 1);
  if (fault) return roll_back(j);
  if (j->replayed || pl_is_small_prime(&j->system->field)) return start_afresh(j);
  j->replayed = true;
  return roll_back(j);
}

pl_status pl_attempts_run(pl_system *system, const pl_problem *problem, pl_vectors **answer) {
  pl_context *context = system->context;
  job j = {system, context, problem, .pool = {.device = &context->device}};
  pl_statistics_begin(system);
  if (!begin(&j))
    while (try_once(&j, answer) == PL_WRONG && !recover(&j)) {
    }
  pl_statistics_end(context);
  pl_guard_close(&j.guard);
  pl_pool_release(&j.pool);
  if (pl_grid_agree(&context->grid)) {
    pl_vectors_free(*answer);
    *answer = NULL;
  }
  return context->err.status;
}
