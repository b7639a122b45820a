#include "lanczos/recurrence.h"

#include <inttypes.h>

#include "base/util.h"
#include "lanczos/run.h"

/* While blocks keep their rank, the window's buffers take this many places in turn. */
enum { WINDOW_PERIOD = 3 };

typedef struct {
  const pl_word *v, *bv;
  pl_recording recording;
} recorded_products;

typedef struct {
  pl_run run;
  pl_guard *guard;
  int64_t *slots;
  recorded_products recorded[WINDOW_PERIOD];
  double clock; /* up to which the statistics have counted the time */

  /* On the device. */
  pl_block sums;
  pl_coefficients coefficients;
  pl_block last_v; /* where the window keeps the block that X is still owed, if there is one */
} loop;

static void gram(loop *l, size_t first_row, pl_gram product) {
  pl_context *context = l->run.context;
  pl_block out = pl_block_rows(l->sums, first_row, product.left.cols + product.more.cols);
  context->backend->gram(&context->device, l->run.op->f, out, product);
}

/* Waits for the Gram matrices to reach the host, and sums them over the ranks: the one wait.
 * X's update was put off until now, to keep the device busy while the host plans the next step. */
static pl_status reduce(loop *l, unsigned *wishes) {
  pl_context *context = l->run.context;
  const pl_field *f = l->run.op->f;
  pl_device_mark(&context->device);
  if (l->last_v.data)
    context->backend->update(
        &context->device, f, l->run.x,
        (pl_update){.left = l->last_v, .right = l->coefficients.gain, .accumulate = true});
  l->last_v.data = NULL;
  pl_device_wait_for_mark(&context->device);
  return pl_grid_sum(&context->grid, f, l->run.step.sums, wishes, l->slots);
}

static pl_status allocate(loop *l, pl_pool *pool, size_t lead, pl_block extra) {
  pl_run *r = &l->run;
  const pl_operator *op = r->op;
  size_t solutions = lead + extra.cols;
  pl_step_init(&r->step, pool, &r->context->host, op->f, op->width, lead, extra.cols);
  r->window = pl_window_alloc(pool, PL_DEVICE, op->f, op->share, op->width);
  r->x = pl_block_alloc(pool, PL_DEVICE, op->f, op->share, solutions);
  r->lead = pl_block_alloc(pool, PL_DEVICE, op->f, op->share, lead);
  r->extra = pl_block_clone(pool, PL_DEVICE, extra);
  l->slots = pl_alloc(pool, PL_HOST, pl_grid_sum_slots(r->step.sums), sizeof *l->slots);
  l->sums = pl_block_clone(pool, PL_DEVICE, r->step.sums);
  l->coefficients = pl_coefficients_alloc(pool, PL_DEVICE, op->f, op->width, solutions);
  return pl_grid_agree(&r->context->grid);
}

static pl_status start(loop *l, pl_block first) {
  pl_run *r = &l->run;
  pl_context *context = r->context;
  context->statistics.dimensions = 0;
  pl_block_copy(&context->device, r->window.v, first);
  pl_block_copy_cols(&context->device, r->lead, 0, r->window.v, 0, r->lead.cols);
  if (l->guard->resuming) {
    l->guard->resuming = false;
    pl_run_restore(r, &l->guard->good);
    return pl_grid_agree(&context->grid);
  }
  gram(l, 0, (pl_gram){.left = r->lead, .right = r->window.v});
  pl_block_copy(&context->device, r->step.sums, l->sums);
  if (reduce(l, NULL)) return context->err.status;
  pl_block_copy(&context->host, r->step.lead.v, pl_block_rows(r->step.sums, 0, r->lead.cols));
  return PL_OK;
}

static void queue_products(void *argument) {
  loop *l = argument;
  pl_block v = l->run.window.v, bv = l->run.window.bv;
  pl_operator_apply(l->run.op, bv, v);
  gram(l, 0, (pl_gram){.left = v, .more = bv, .right = bv, .symmetric = true});
  gram(l, 2 * v.cols, (pl_gram){.left = l->run.extra, .right = v});
  pl_block_copy(&l->run.context->device, l->run.step.sums, l->sums);
}

/* Exchanges wait for the host, so only a lone rank's products can be recorded. */
static pl_status multiply(loop *l, unsigned *wishes) {
  pl_context *context = l->run.context;
  const pl_window *window = &l->run.window;
  recorded_products *p = &l->recorded[l->run.iterations % WINDOW_PERIOD];
  if (p->v != window->v.data || p->bv != window->bv.data) {
    pl_device_forget(&context->device, &p->recording);
    *p = (recorded_products){.v = window->v.data, .bv = window->bv.data};
  }
  uint64_t sent = context->grid.sent_bytes;
  if (context->grid.ranks == 1)
    pl_device_repeat(&context->device, &p->recording, queue_products, l);
  else
    queue_products(l);
  context->statistics.sent_bytes = context->grid.sent_bytes - sent;
  return reduce(l, wishes);
}

static void account(loop *l) {
  pl_context *context = l->run.context;
  pl_statistics *s = &context->statistics;
  double now = pl_now();
  s->iterations++;
  s->deficient_iterations += l->run.step.rank < l->run.step.width;
  s->iteration_seconds += now - l->clock;
  l->clock = now;
  context->entry_products += 2 * (double)s->nonzeros * (double)s->block;
  s->rate = context->entry_products / s->iteration_seconds;
  if (context->options.progress)
    context->stop |= context->options.progress(context->options.user, s);
  context->stop |= pl_cancelled(context);
}

/* A fault travels in the next sum. */
static void advance(loop *l) {
  pl_run *r = &l->run;
  pl_statistics *s = &r->context->statistics;
  s->dimensions += pl_step_plan(&r->step);
  if (s->dimensions > s->dimension_bound) {
    pl_fault(r->context, "the recurrence ran past the size of the matrix");
    return;
  }
  pl_block_copy(&r->context->device, l->coefficients.all, r->step.coefficients.all);
  l->last_v = r->window.v;
  pl_step_advance(&r->step, &r->context->device, &r->window, &l->coefficients);
  r->iterations++;
  account(l);
}

static pl_status stop(const loop *l) {
  pl_context *context = l->run.context;
  uint64_t done = context->statistics.iterations;
  bool lost = l->guard->store.folder && !l->guard->saved;
  return pl_fail(&context->err, lost ? PL_FAILED : PL_STOPPED,
                 "stopped after %" PRIu64 " iteration%s%s", done, pl_plural(done),
                 lost              ? ", but the state could not be saved"
                 : l->guard->saved ? "; the same command resumes"
                                   : "");
}

/* Checks and keeps the state. True if the loop is over. */
static bool pause_for(loop *l, unsigned wishes) {
  pl_run *r = &l->run;
  double begun = pl_now();
  bool going = !pl_block_all_zero(r->step.t);
  pl_grid_any(&r->context->grid, &going, 1);
  if (pl_run_check(r) || pl_run_keep(r, l->guard)) return true;
  pl_guard_passed(l->guard, going ? wishes : PL_WISH_SAVE, begun);
  return !going || (wishes & PL_WISH_STOP && stop(l));
}

/* Ranks go different ways only on the wishes, which they share. One that finds T = 0 may have been
 * told wrong, so it just waits a turn and asks for a check. */
static pl_status iterate(loop *l) {
  l->clock = pl_now();
  for (bool ended = false;;) {
    unsigned wishes = pl_guard_wishes(l->guard) | (ended ? PL_WISH_CHECK : 0);
    if (multiply(l, &wishes) || (wishes && pause_for(l, wishes))) return l->run.context->err.status;
    ended = pl_block_all_zero(l->run.step.t);
    if (!ended) advance(l);
  }
}

pl_status pl_recurrence_run(pl_operator *op, pl_block x, pl_block first, size_t lead,
                            pl_block extra) {
  pl_context *context = op->context;
  pl_pool pool = {.device = &context->device};
  loop l = {.run = {.op = op, .context = context}, .guard = op->guard};
  context->statistics.passes++;
  if (!allocate(&l, &pool, lead, extra) && !start(&l, first) && !iterate(&l))
    pl_block_copy(&context->host, x, l.guard->good.block[PL_X]);
  for (size_t i = 0; i < WINDOW_PERIOD; i++)
    pl_device_forget(&context->device, &l.recorded[i].recording);
  pl_pool_release(&pool);
  return pl_grid_agree(&context->grid);
}
