#include "lanczos/guard.h"

#include <inttypes.h>
#include <math.h>

#include "base/util.h"

enum {
  CHECK_SPACING = 400, /* times as long as a check takes */
  MOST_FAILED_STARTS = 2,
  MOST_STRIKES = 6
};

static const double LEAST_CHECK_SECONDS = 2, CHECKPOINT_SECONDS = 30 * 60;

static pl_context *context_of(const pl_guard *guard) { return guard->store.system->context; }

static void schedule_save(pl_guard *guard) {
  double seconds = context_of(guard)->options.checkpoint_seconds;
  guard->save_at =
      guard->store.folder ? pl_now() + (seconds > 0 ? seconds : CHECKPOINT_SECONDS) : INFINITY;
}

/* Faults that outpace the checks would allow no gain, so each strike brings them closer. */
static void schedule_check(pl_guard *guard, double check_seconds) {
  guard->unchecked = 0;
  guard->check_at = pl_now() + fmax(LEAST_CHECK_SECONDS, CHECK_SPACING * check_seconds) /
                                   pow(4, (double)guard->strikes);
}

pl_status pl_guard_open(pl_guard *guard, pl_system *system, pl_identity identity) {
  *guard = (pl_guard){
      .good.pool.device = &system->context->host, .check_at = INFINITY, .save_at = INFINITY};
  return pl_store_open(&guard->store, system, identity);
}

void pl_guard_close(pl_guard *guard) {
  pl_state_drop(&guard->good);
  pl_store_close(&guard->store);
}

static pl_status start_from_good(pl_guard *guard) {
  guard->resuming = guard->unproven = guard->good.place.width;
  if (guard->resuming) guard->attempt = guard->good.place.attempt;
  schedule_check(guard, 0);
  return context_of(guard)->err.status;
}

static pl_status load(pl_guard *guard, uint64_t limit) {
  guard->failed_starts = 0;
  guard->saved = !pl_store_load(&guard->store, &guard->good, limit) && guard->good.place.width;
  return start_from_good(guard);
}

pl_status pl_guard_resume(pl_guard *guard) {
  load(guard, UINT64_MAX);
  schedule_save(guard);
  return context_of(guard)->err.status;
}

unsigned pl_guard_wishes(pl_guard *guard) {
  const pl_context *context = context_of(guard);
  uint64_t every = context->options.check_iterations;
  double now = pl_now();
  bool due = every ? ++guard->unchecked >= every : now >= guard->check_at;
  return (due || guard->unproven ? PL_WISH_CHECK : 0) | (now >= guard->save_at ? PL_WISH_SAVE : 0) |
         (context->stop ? PL_WISH_SAVE | PL_WISH_STOP : 0);
}

void pl_guard_passed(pl_guard *guard, unsigned wishes, double start) {
  double check_seconds = pl_now() - start;
  if (!guard->unproven) guard->strikes = 0, guard->saved = false;
  guard->unproven = false;
  guard->failed_starts = 0;
  if (wishes & PL_WISH_SAVE) {
    guard->saved = guard->saved || pl_store_save(&guard->store, &guard->good);
    schedule_save(guard);
  }
  schedule_check(guard, check_seconds);
  context_of(guard)->statistics.guard_seconds += pl_now() - start;
}

pl_status pl_guard_roll_back(pl_guard *guard) {
  pl_context *context = context_of(guard);
  pl_error reason = context->err;
  pl_error_clear(&context->err);
  if (++guard->strikes > MOST_STRIKES)
    return pl_fail(&context->err, PL_FAILED,
                   "gave up after %d rollbacks in a row: %s; try 'planczos selftest' on every node",
                   MOST_STRIKES, reason.message);
  context->statistics.rollbacks++;

  /* A state that keeps failing its own check is what is damaged. */
  if (guard->unproven && ++guard->failed_starts == MOST_FAILED_STARTS)
    load(guard, guard->saved ? guard->store.good : UINT64_MAX);
  pl_note(context, PL_NOTE_WARNING,
          "%s; loading the matrix again, and rolling back to iteration %" PRIu64, reason.message,
          guard->good.place.iterations);
  return start_from_good(guard);
}

void pl_guard_forget(pl_guard *guard) {
  pl_state_drop(&guard->good);
  guard->strikes = guard->failed_starts = 0;
  guard->saved = false;
  start_from_good(guard);
}
