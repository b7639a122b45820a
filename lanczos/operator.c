#include "lanczos/operator.h"

#include <string.h>

#include "base/random.h"
#include "base/util.h"

uint64_t pl_operator_key(const pl_operator *op, pl_key key) { return pl_random(op->seed, key); }

static uint32_t *draw_diagonal(const pl_operator *op, pl_pool *pool, pl_key key, size_t first,
                               size_t count) {
  uint32_t *diagonal = pl_alloc(pool, PL_HOST, count, sizeof *diagonal);
  if (diagonal) pl_diagonal_random(op->f, diagonal, count, first, pl_operator_key(op, key));
  return diagonal;
}

size_t pl_operator_columns(const pl_system *system, size_t width) {
  const pl_context *context = system->context;
  pl_shape shape = {context->grid.k, context->grid.s, width};
  return width / shape.k / pl_cost_parts(shape, system->field.words, context->device.is_gpu);
}

pl_status pl_operator_init(pl_operator *op, pl_pool *pool, pl_system *system,
                           struct pl_guard *guard, pl_resident strip, size_t width, uint64_t seed) {
  pl_context *context = system->context;
  pl_grid *grid = &context->grid;
  size_t n = pl_system_unknowns(system);
  *op = (pl_operator){.system = system,
                      .context = context,
                      .f = &system->field,
                      .guard = guard,
                      .strip = strip,
                      .seed = seed,
                      .n = n,
                      .share = pl_grid_share(grid, n),
                      .width = width};

  pl_pool host = {.device = &context->host};
  size_t padded = op->share * grid->ranks;
  op->d1 = pl_upload(pool, draw_diagonal(op, &host, PL_KEY_D1, 0, padded), padded, sizeof *op->d1);
  op->d2 = pl_upload(pool, draw_diagonal(op, &host, PL_KEY_D2, strip.first_row, strip.rows),
                     strip.rows, sizeof *op->d2);
  pl_pool_release(&host);

  size_t cols = pl_operator_columns(system, width), part_cols = cols * grid->k;
  op->image = pl_block_alloc(pool, PL_DEVICE, op->f, strip.rows, cols);
  op->parts = width / part_cols;
  for (size_t i = 0; i < op->parts; i++)
    pl_exchange_init(&op->exchange[i], pool, grid, op->f, context->backend->sum, n, i * part_cols,
                     part_cols);
  return pl_grid_agree(grid);
}

/* Writes the panel's share of a product, and returns the lines that have one. */
static pl_range multiply_panel(const pl_operator *op, pl_direction direction, pl_block out,
                               pl_block in) {
  pl_context *context = op->context;
  pl_block values = op->strip.panel.values;
  pl_range lines = op->strip.panel.lines;
  if (!lines.count) return lines;
  if (direction == op->strip.panel.direction) {
    context->backend->gram(&context->device, op->f, pl_block_rows(out, lines.first, lines.count),
                           (pl_gram){.left = values, .right = pl_block_rows(in, 0, values.rows)});
    return lines;
  }
  context->backend->update(
      &context->device, op->f, pl_block_rows(out, 0, values.rows),
      (pl_update){.left = values, .right = pl_block_rows(in, lines.first, lines.count)});
  return (pl_range){0, values.rows};
}

void pl_operator_multiply(const pl_operator *op, pl_direction direction, pl_block out,
                          pl_block in) {
  pl_context *context = op->context;
  pl_range preset = multiply_panel(op, direction, out, in);
  context->backend->mul(&context->device, op->f, op->strip.product, direction, out, in,
                        direction == PL_FORWARD ? op->d2 : op->d1, preset);
}

/* While a part is multiplied, the next is on its way here and the previous on its way back. */
void pl_operator_apply(pl_operator *op, pl_block out, pl_block in) {
  pl_context *context = op->context;
  pl_exchange *first = op->exchange, *last = first + op->parts - 1;
  context->backend->scale(&context->device, op->f, out, in,
                          op->d1 + context->grid.rank * op->share);
  pl_exchange_begin_spread(first, out);
  for (pl_exchange *part = first; part <= last; part++) {
    pl_exchange_end_spread(part);
    if (part < last) pl_exchange_begin_spread(part + 1, out);
    if (part > first) pl_exchange_begin_collect(part - 1);
    pl_operator_multiply(op, PL_FORWARD, op->image, pl_exchange_whole(part, out));
    pl_operator_multiply(op, PL_TRANSPOSED, pl_exchange_whole(part, out), op->image);
    if (part > first) pl_exchange_end_collect(part - 1, out);
  }
  pl_exchange_begin_collect(last);
  pl_exchange_end_collect(last, out);
}

pl_block pl_operator_share(const pl_operator *op, pl_pool *pool, size_t cols) {
  return pl_block_alloc(pool, PL_HOST, op->f, op->share, cols);
}

void pl_operator_random(const pl_operator *op, pl_block share, uint64_t key) {
  const pl_grid *grid = &op->context->grid;
  pl_block_random(op->f, pl_block_rows(share, 0, pl_grid_owned(grid, op->n)),
                  grid->rank * op->share, key);
}

/* Computes up to `width` columns of a host block, from column `first` on, into the device block
 * `result`. Columns past `count` may hold anything. `stage` and `spare` are free for its use. */
typedef struct {
  pl_block result, spare; /* shares on the device */
  pl_block stage;         /* a share on the host */
} workspace;
typedef void batch_fn(pl_operator *op, const workspace *work, pl_block in, size_t first,
                      size_t count);

static void run_batch(pl_operator *op, batch_fn *batch, const workspace *work, pl_block in,
                      size_t first, size_t count) {
  batch(op, work, in, first, count);
  pl_block_copy(&op->context->device, work->stage, work->result);
  pl_device_wait(&op->context->device);
}

static pl_status in_batches(pl_operator *op, batch_fn *batch, pl_block out, pl_block in) {
  pl_context *context = op->context;
  pl_pool pool = {.device = &context->device};
  workspace work = {.stage = pl_operator_share(op, &pool, op->width)};
  work.result = pl_block_alloc(&pool, PL_DEVICE, op->f, op->share, op->width);
  work.spare = pl_block_alloc(&pool, PL_DEVICE, op->f, op->share, op->width);
  for (size_t first = 0; !pl_grid_agree(&context->grid) && first < in.cols; first += op->width) {
    size_t count = pl_min(op->width, in.cols - first);
    run_batch(op, batch, &work, in, first, count);
    pl_block_copy_cols(&context->host, out, first, work.stage, 0, count);
    run_batch(op, batch, &work, in, first, count);
    for (size_t i = 0; i < out.rows; i++)
      if (memcmp(pl_at(out, i, first), pl_at(work.stage, i, 0), count * pl_field_bytes(op->f)) != 0)
        pl_fault(context, "a product gave two different results");
  }
  pl_pool_release(&pool);
  return pl_grid_agree(&context->grid);
}

static void apply_batch(pl_operator *op, const workspace *work, pl_block in, size_t first,
                        size_t count) {
  pl_block_copy_cols(&op->context->host, work->stage, 0, in, first, count);
  pl_block_copy(&op->context->device, work->spare, work->stage);
  pl_operator_apply(op, work->result, work->spare);
}

pl_status pl_operator_apply_host(pl_operator *op, pl_block out, pl_block in) {
  return in_batches(op, apply_batch, out, in);
}

static void project_batch(pl_operator *op, const workspace *work, pl_block b, size_t first,
                          size_t count) {
  pl_context *context = op->context;
  for (pl_exchange *part = op->exchange; part < op->exchange + op->parts; part++) {
    size_t before = part->first_col + context->grid.group_index * op->image.cols;
    if (before < count)
      pl_block_copy_cols(&context->device, op->image, 0,
                         pl_block_rows(b, op->strip.first_row, op->strip.rows), first + before,
                         pl_min(op->image.cols, count - before));
    context->backend->scale(&context->device, op->f, op->image, op->image, op->d2);
    pl_operator_multiply(op, PL_TRANSPOSED, pl_exchange_whole(part, work->result), op->image);
    pl_exchange_begin_collect(part);
    pl_exchange_end_collect(part, work->result);
  }
}

pl_status pl_operator_project(pl_operator *op, pl_block out, pl_block b) {
  return in_batches(op, project_batch, out, b);
}

void pl_operator_scale(const pl_operator *op, pl_block b, pl_key diagonal, size_t first) {
  pl_pool pool = {.device = &op->context->host};
  pl_vector_scale_cpu(pool.device, op->f, b, b, draw_diagonal(op, &pool, diagonal, first, b.rows));
  pl_pool_release(&pool);
}

pl_status pl_operator_lift(const pl_operator *op, pl_pool *pool, pl_block *out, pl_block share) {
  const pl_grid *grid = &op->context->grid;
  size_t first = grid->rank * op->share;
  pl_block padded = pl_block_alloc(pool, PL_HOST, op->f, op->share * grid->ranks, share.cols);
  if (padded.data) {
    pl_block own = pl_block_rows(padded, first, op->share);
    pl_block_copy(&op->context->host, own, share);
    pl_operator_scale(op, own, PL_KEY_D1, first);
  }
  if (pl_grid_agree(grid)) return grid->err->status;
  pl_grid_gather(grid, padded);
  *out = pl_block_rows(padded, 0, op->n);
  return PL_OK;
}
