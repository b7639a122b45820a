#include "lanczos/attempts.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/util.h"
#include "lanczos/cost.h"
#include "mpi/distribute.h"

enum {
  /* A block of width w breaks down about n/p^w times in a run, so small primes get wider ones. */
  SMALL_PRIME_BITS = 40,
  SMALL_PRIME_WIDTH = 4,
  WIDEST_RETRY = 32,
  /* With a large prime, a second failure points to the hardware; with a small one, to luck. */
  ATTEMPTS = 3,
  SMALL_PRIME_ATTEMPTS = 16
};

static bool is_small(const pl_field *f) { return f->bits <= SMALL_PRIME_BITS; }

size_t pl_first_width(const pl_system *system) {
  const pl_context *context = system->context;
  const pl_matrix *m = &system->matrix;
  if (context->options.block) return context->options.block;
  pl_size size = {pl_matrix_rows(m), pl_matrix_cols(m), m->sparse.likely_entries,
                  m->dense.rows * m->dense.cols, system->field.words};
  pl_shape shape = {.k = context->grid.k, .s = context->grid.s};
  size_t least = is_small(&system->field) ? SMALL_PRIME_WIDTH : 1;
  size_t width = pl_cost_width(size, shape, pl_rates_typical(&context->device), least);
  pl_grid_broadcast(&context->grid, &width, sizeof width); /* the ranks' rates may differ */
  return width;
}

pl_status pl_load(pl_system *system, pl_pool *pool, pl_resident *resident, size_t width) {
  pl_context *context = system->context;
  double start = pl_now();
  pl_strip strip;
  if (!pl_distribute(&strip, &resident->first_row, &context->grid, &context->host, &system->field,
                     &system->matrix))
    resident->product =
        context->backend->layout(pool, &system->field, &strip, width / context->grid.k);
  resident->rows = strip.rows;
  context->statistics.nonzeros = strip.matrix_nonzeros;
  pl_strip_free(&strip);
  context->statistics.load_seconds = pl_now() - start;
  return pl_grid_agree(&context->grid);
}

static void reset_statistics(const pl_system *system, size_t width) {
  pl_context *context = system->context;
  context->entry_products = 0;
  context->stop = false;
  context->statistics = (pl_statistics){
      .device = context->device.name,
      .threads = (size_t)context->host.threads,
      .grid_k = context->grid.k,
      .grid_s = context->grid.s,
      .block = width,
      .dimension_bound = pl_min(pl_system_equations(system), pl_system_unknowns(system))};
}

static void describe(const pl_system *system) {
  const pl_statistics *s = &system->context->statistics;
  pl_note(system->context, PL_NOTE_INFO,
          "%zu x %zu, %" PRIu64
          " nonzeros, %zu-bit prime; grid %zux%zu, block %zu; loaded in %.1f s",
          pl_system_equations(system), pl_system_unknowns(system), s->nonzeros, system->field.bits,
          s->grid_k, s->grid_s, s->block, s->load_seconds);
}

static pl_status try_once(pl_system *system, pl_resident strip, pl_attempt_fn *attempt,
                          const void *problem, pl_vectors **answer) {
  pl_context *context = system->context;
  pl_statistics *s = &context->statistics;
  pl_pool on_device = {.device = &context->device}, on_host = {.device = &context->host};
  pl_operator op;
  uint64_t seed = pl_random(context->options.seed, s->attempts++);
  if (!pl_operator_init(&op, &on_device, system, strip, s->block, seed))
    attempt(&op, &on_host, problem, answer);
  pl_pool_release(&on_host);
  pl_pool_release(&on_device);
  return pl_grid_agree(&context->grid);
}

/* Turns PL_WRONG into PL_OK, ready for another attempt, or into PL_FAILED. */
static pl_status prepare_retry(const pl_system *system) {
  pl_context *context = system->context;
  pl_statistics *s = &context->statistics;
  bool small = is_small(&system->field);
  pl_error reason = context->err;
  pl_error_clear(&context->err);
  if (s->attempts == (small ? SMALL_PRIME_ATTEMPTS : ATTEMPTS))
    return pl_fail(
        &context->err, PL_FAILED, "gave up after %" PRIu64 " attempts: %s; %s", s->attempts,
        reason.message,
        small ? "the prime is too small for this matrix" : "try 'planczos selftest' on every node");
  if (small && 2 * s->block <= WIDEST_RETRY) s->block *= 2;
  pl_note(context, PL_NOTE_WARNING,
          "attempt %" PRIu64 " failed: %s; retrying with a new seed and block %zu", s->attempts,
          reason.message, s->block);
  return PL_OK;
}

pl_status pl_attempts_run(pl_system *system, pl_attempt_fn *attempt, const void *problem,
                          pl_vectors **answer) {
  pl_context *context = system->context;
  size_t width = pl_first_width(system);
  reset_statistics(system, width);
  pl_pool pool = {.device = &context->device};
  pl_resident strip = {0};
  if (!pl_load(system, &pool, &strip, width)) {
    describe(system);
    while (try_once(system, strip, attempt, problem, answer) == PL_WRONG &&
           !prepare_retry(system)) {
    }
  }
  pl_pool_release(&pool);
  if (pl_grid_agree(&context->grid)) {
    pl_vectors_free(*answer);
    *answer = NULL;
  }
  return context->err.status;
}
