#include "lanczos/operator.h"

#include "base/random.h"
#include "base/util.h"

uint64_t pl_operator_key(const pl_operator *op, pl_key key) { return pl_random(op->seed, key); }

static uint32_t *draw_diagonal(const pl_operator *op, pl_pool *pool, pl_key key, size_t first,
                               size_t count) {
  uint32_t *diagonal = pl_alloc(pool, PL_HOST, count, sizeof *diagonal);
  if (diagonal) pl_diagonal_random(op->f, diagonal, count, first, pl_operator_key(op, key));
  return diagonal;
}

pl_status pl_operator_init(pl_operator *op, pl_pool *pool, pl_system *system, pl_resident strip,
                           size_t width, uint64_t seed) {
  pl_context *context = system->context;
  const pl_grid *grid = &context->grid;
  size_t n = pl_system_unknowns(system);
  *op = (pl_operator){.system = system,
                      .context = context,
                      .f = &system->field,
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

  op->image = pl_block_alloc(pool, PL_DEVICE, op->f, strip.rows, width / grid->k);
  pl_exchange_init(&op->exchange, pool, grid, op->f, context->backend->sum, n, width);
  return pl_grid_agree(grid);
}

/* out = D1·Mᵀ·image */
static void pull_back(const pl_operator *op, pl_block out) {
  pl_context *context = op->context;
  context->backend->mul(&context->device, op->f, op->strip.product, PL_TRANSPOSED,
                        pl_exchange_whole(&op->exchange, out), op->image, op->d1);
  pl_exchange_collect(&op->exchange, out);
}

void pl_operator_apply(const pl_operator *op, pl_block out, pl_block in) {
  pl_context *context = op->context;
  context->backend->scale(&context->device, op->f, out, in,
                          op->d1 + context->grid.rank * op->share);
  pl_exchange_spread(&op->exchange, out);
  context->backend->mul(&context->device, op->f, op->strip.product, PL_FORWARD, op->image,
                        pl_exchange_whole(&op->exchange, out), op->d2);
  pull_back(op, out);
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
typedef void batch_fn(const pl_operator *op, const workspace *work, pl_block in, size_t first,
                      size_t count);

static pl_status in_batches(const pl_operator *op, batch_fn *batch, pl_block out, pl_block in) {
  pl_context *context = op->context;
  pl_pool pool = {.device = &context->device};
  workspace work = {.stage = pl_operator_share(op, &pool, op->width)};
  work.result = pl_block_alloc(&pool, PL_DEVICE, op->f, op->share, op->width);
  work.spare = pl_block_alloc(&pool, PL_DEVICE, op->f, op->share, op->width);
  for (size_t first = 0; !pl_grid_agree(&context->grid) && first < in.cols; first += op->width) {
    size_t count = pl_min(op->width, in.cols - first);
    batch(op, &work, in, first, count);
    pl_block_copy(&context->device, work.stage, work.result);
    pl_device_wait(&context->device);
    pl_block_copy_cols(&context->host, out, first, work.stage, 0, count);
  }
  pl_pool_release(&pool);
  return pl_grid_agree(&context->grid);
}

static void apply_batch(const pl_operator *op, const workspace *work, pl_block in, size_t first,
                        size_t count) {
  pl_block_copy_cols(&op->context->host, work->stage, 0, in, first, count);
  pl_block_copy(&op->context->device, work->spare, work->stage);
  pl_operator_apply(op, work->result, work->spare);
}

pl_status pl_operator_apply_host(const pl_operator *op, pl_block out, pl_block in) {
  return in_batches(op, apply_batch, out, in);
}

static void project_batch(const pl_operator *op, const workspace *work, pl_block b, size_t first,
                          size_t count) {
  pl_context *context = op->context;
  size_t before = context->grid.group_index * op->image.cols;
  if (before < count)
    pl_block_copy_cols(&context->device, op->image, 0,
                       pl_block_rows(b, op->strip.first_row, op->strip.rows), first + before,
                       pl_min(op->image.cols, count - before));
  context->backend->scale(&context->device, op->f, op->image, op->image, op->d2);
  pull_back(op, work->result);
}

pl_status pl_operator_project(const pl_operator *op, pl_block out, pl_block b) {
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
