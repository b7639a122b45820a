#include "lanczos/passes.h"

#include "base/random.h"
#include "base/util.h"
#include "gpu_dense/eliminate.h"
#include "lanczos/guard.h"
#include "lanczos/recurrence.h"

typedef struct {
  pl_operator *op;
  pl_context *context;
  pl_block x, r;
  bool random;
  bool *pending, *lead; /* for each column: not solved yet; and in this pass's first block */
  size_t pending_count, lead_count;
} problem;

static pl_status find_pending(problem *p) {
  pl_pool pool = {.device = &p->context->host};
  pl_block bx = pl_operator_share(p->op, &pool, p->x.cols);
  if (!pl_grid_agree(&p->context->grid) && !pl_operator_apply_host(p->op, bx, p->x)) {
    for (size_t j = 0; j < bx.cols; j++) p->pending[j] = !pl_block_same_col(bx, p->r, j);
    pl_grid_any(&p->context->grid, p->pending, bx.cols);
    p->pending_count = 0;
    for (size_t j = 0; j < bx.cols; j++) p->pending_count += p->pending[j];
  }
  pl_pool_release(&pool);
  return p->context->err.status;
}

/* Columns of R whose images under the random Yᵀ are independent are so themselves, and there are at
 * most `width` of them. One that this misses by chance is merely solved as an extra. */
static pl_status choose_lead(problem *p, pl_pool *pool, pl_block y) {
  const pl_field *f = p->op->f;
  pl_device *host = &p->context->host;
  pl_block sketch = pl_block_alloc(pool, PL_HOST, f, y.cols, p->r.cols);
  int64_t *slots = pl_alloc(pool, PL_HOST, pl_grid_sum_slots(sketch), sizeof *slots);
  if (pl_grid_agree(&p->context->grid)) return host->err->status;

  pl_dense_gram_cpu(host, f, sketch, (pl_gram){.left = y, .right = p->r});
  if (pl_grid_sum(&p->context->grid, f, sketch, NULL, slots)) return host->err->status;
  for (size_t j = 0; j < sketch.cols; j++)
    if (!p->pending[j]) pl_block_zero_cols(host, sketch, j, 1);
  p->lead_count = pl_dense_independent_columns(host, f, p->lead, sketch);
  return pl_grid_agree(&p->context->grid);
}

/* The first block is B·Y with the lead columns written over it: zeros would waste its width.
 * The checks see only the blocks that X mixes in, so if R might miss some, X solves for one of the
 * random columns too. */
static pl_status run_pass(problem *p, pl_pool *pool, pl_block y) {
  pl_device *host = &p->context->host;
  pl_block first = pl_operator_share(p->op, pool, y.cols);
  pl_block extra = pl_operator_share(p->op, pool, p->pending_count - p->lead_count);
  size_t lead = p->lead_count + (!p->random && p->lead_count < y.cols);
  pl_block x = pl_operator_share(p->op, pool, lead + extra.cols);
  if (pl_grid_agree(&p->context->grid) || pl_operator_apply_host(p->op, first, y))
    return host->err->status;

  for (size_t j = 0, leads = 0, extras = 0; j < p->r.cols; j++)
    if (p->pending[j])
      pl_block_copy_cols(host, p->lead[j] ? first : extra, p->lead[j] ? leads++ : extras++, p->r, j,
                         1);
  if (pl_recurrence_run(p->op, x, first, lead, extra)) return host->err->status;
  for (size_t j = 0, leads = 0, extras = lead; j < p->r.cols; j++)
    if (p->pending[j]) pl_block_copy_cols(host, p->x, j, x, p->lead[j] ? leads++ : extras++, 1);
  return PL_OK;
}

static pl_status pass(problem *p, uint64_t number) {
  pl_pool pool = {.device = &p->context->host};
  pl_block y = pl_operator_share(p->op, &pool, p->op->width);
  if (y.data)
    pl_operator_random(p->op, y, pl_random(pl_operator_key(p->op, PL_KEY_FILLER), number));
  if (!choose_lead(p, &pool, y)) run_pass(p, &pool, y);
  pl_pool_release(&pool);
  return p->context->err.status;
}

static void resume_earlier(const problem *p) {
  pl_block earlier = p->op->guard->good.block[PL_EARLIER];
  if (earlier.cols == p->x.cols)
    pl_block_copy(&p->context->host, p->x, earlier);
  else
    pl_fault(p->context, "the saved state has other columns than this problem");
}

pl_status pl_passes_solve(pl_operator *op, pl_block x, pl_block r, bool random) {
  pl_context *context = op->context;
  pl_pool pool = {.device = &context->host};
  problem p = {.op = op, .context = context, .x = x, .r = r, .random = random};
  pl_guard *guard = op->guard;
  guard->pass = guard->resuming ? guard->good.place.pass : 0;
  if (guard->pass) resume_earlier(&p);
  p.pending = pl_alloc(&pool, PL_HOST, r.cols, sizeof *p.pending);
  p.lead = pl_alloc(&pool, PL_HOST, r.cols, sizeof *p.lead);
  find_pending(&p);
  for (; !context->err.status && p.pending_count; guard->pass++) {
    guard->earlier = guard->pass ? x : (pl_block){0};
    size_t before = p.pending_count;
    if (guard->pass)
      pl_note(context, PL_NOTE_INFO, "another pass for %zu column%s", before, pl_plural(before));
    if (!pass(&p, guard->pass) && !find_pending(&p) &&
        p.pending_count + pl_max(p.lead_count, 1) > before)
      pl_fail(&context->err, PL_WRONG, "the recurrence broke down");
  }
  pl_pool_release(&pool);
  return context->err.status;
}
