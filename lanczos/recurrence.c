#include "lanczos/recurrence.h"

#include <inttypes.h>

#include "base/util.h"
#include "lanczos/step.h"

/* While blocks keep their rank, the window's buffers take this many places in turn. */
enum { WINDOW_PERIOD = 3 };

typedef struct {
  const pl_word *v, *bv;
  pl_recording recording;
} recorded_products;

typedef struct {
  const pl_operator *op;
  pl_context *context;
  pl_step step;
  int64_t *slots;

  /* On the device. */
  pl_window window;
  pl_block last_v; /* where the window keeps the block that X is still owed */
  pl_block x, extra, sums;
  pl_coefficients coefficients;
  recorded_products recorded[WINDOW_PERIOD];
} run;

static void gram(run *r, size_t first_row, pl_gram product) {
  pl_block out = pl_block_rows(r->sums, first_row, product.left.cols + product.more.cols);
  r->context->backend->gram(&r->context->device, r->op->f, out, product);
}

/* Waits for the Gram matrices to reach the host, and sums them over the ranks: the one wait.
 * X's update was put off until now, to keep the device busy while the host plans the next step. */
static pl_status reduce(run *r) {
  pl_device *device = &r->context->device;
  pl_device_mark(device);
  if (r->last_v.data)
    r->context->backend->update(
        device, r->op->f, r->x,
        (pl_update){.left = r->last_v, .right = r->coefficients.gain, .accumulate = true});
  pl_device_wait_for_mark(device);
  return pl_grid_sum(&r->context->grid, r->op->f, r->step.sums, &r->context->stop, r->slots);
}

static pl_status start(run *r, pl_pool *pool, pl_block first, size_t lead, pl_block extra) {
  const pl_operator *op = r->op;
  size_t solutions = lead + extra.cols;
  pl_step_init(&r->step, pool, &r->context->host, op->f, op->width, lead, extra.cols);
  r->slots = pl_alloc(pool, PL_HOST, pl_grid_sum_slots(r->step.sums), sizeof *r->slots);
  r->window = pl_window_alloc(pool, PL_DEVICE, op->f, op->share, op->width);
  r->x = pl_block_alloc(pool, PL_DEVICE, op->f, op->share, solutions);
  r->extra = pl_block_clone(pool, PL_DEVICE, extra);
  r->sums = pl_block_clone(pool, PL_DEVICE, r->step.sums);
  r->coefficients = pl_coefficients_alloc(pool, PL_DEVICE, op->f, op->width, solutions);
  if (pl_grid_agree(&r->context->grid)) return r->context->err.status;

  pl_block_copy(&r->context->device, r->window.v, first);
  gram(r, 0, (pl_gram){.left = r->window.v, .right = r->window.v, .symmetric = true});
  pl_block_copy(&r->context->device, r->step.sums, r->sums);
  if (reduce(r)) return r->context->err.status;
  pl_block_copy(&r->context->host, r->step.lead.v, pl_block_rows(r->step.sums, 0, lead));
  return PL_OK;
}

static void queue_products(void *argument) {
  run *r = argument;
  pl_block v = r->window.v, bv = r->window.bv;
  pl_operator_apply(r->op, bv, v);
  gram(r, 0, (pl_gram){.left = v, .more = bv, .right = bv, .symmetric = true});
  gram(r, 2 * v.cols, (pl_gram){.left = r->extra, .right = v});
  pl_block_copy(&r->context->device, r->step.sums, r->sums);
}

/* Exchanges wait for the host, so only a lone rank's products can be recorded. */
static pl_status multiply(run *r) {
  pl_context *context = r->context;
  recorded_products *p = &r->recorded[context->statistics.iterations % WINDOW_PERIOD];
  if (p->v != r->window.v.data || p->bv != r->window.bv.data) {
    pl_device_forget(&context->device, &p->recording);
    *p = (recorded_products){.v = r->window.v.data, .bv = r->window.bv.data};
  }
  if (context->grid.ranks == 1)
    pl_device_repeat(&context->device, &p->recording, queue_products, r);
  else
    queue_products(r);
  return reduce(r);
}

static void advance(run *r) {
  pl_device *device = &r->context->device;
  pl_block_copy(device, r->coefficients.all, r->step.coefficients.all);
  r->last_v = r->window.v;
  pl_step_advance(&r->step, device, &r->window, &r->coefficients);
}

static void account(run *r, double seconds) {
  pl_context *context = r->context;
  pl_statistics *s = &context->statistics;
  s->iterations++;
  s->deficient_iterations += r->step.rank < r->step.width;
  s->dimensions += r->step.rank;
  s->iteration_seconds += seconds;
  context->entry_products += 2 * (double)s->nonzeros * (double)s->block;
  s->rate = context->entry_products / s->iteration_seconds;
  if (context->options.progress)
    context->stop |= context->options.progress(context->options.user, s);
}

/* The ranks leave the loop together, as they decide on the same sums. */
static pl_status iterate(run *r) {
  pl_context *context = r->context;
  pl_statistics *s = &context->statistics;
  s->passes++;
  s->dimensions = 0;
  for (double before = pl_now(); !multiply(r);) {
    size_t rank = pl_step_plan(&r->step);
    if (!rank) break;
    if (s->dimensions + rank > s->dimension_bound)
      return pl_fail(&context->err, PL_WRONG, "the recurrence ran past the size of the matrix");
    if (context->stop) break;
    advance(r);
    double now = pl_now();
    account(r, now - before);
    before = now;
  }
  return context->err.status;
}

pl_status pl_recurrence_run(const pl_operator *op, pl_block x, pl_block first, size_t lead,
                            pl_block extra) {
  pl_context *context = op->context;
  pl_pool pool = {.device = &context->device};
  run r = {.op = op, .context = context};
  if (!start(&r, &pool, first, lead, extra) && !iterate(&r)) {
    pl_block_copy(&context->device, x, r.x);
    pl_device_wait(&context->device);
    uint64_t done = context->statistics.iterations;
    if (r.step.rank)
      pl_fail(&context->err, PL_STOPPED, "stopped after %" PRIu64 " iteration%s", done,
              pl_plural(done));
  }
  for (size_t i = 0; i < WINDOW_PERIOD; i++)
    pl_device_forget(&context->device, &r.recorded[i].recording);
  pl_pool_release(&pool);
  return pl_grid_agree(&context->grid);
}
