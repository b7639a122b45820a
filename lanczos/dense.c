/* The public face of gpu_dense/. */
#include "planczos/dense.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "field/prime.h"
#include "lanczos/context.h"

enum { STAGED_BYTES = 16 << 20 };

struct pl_dense {
  pl_context *context;
  pl_field field;
  pl_block block; /* on the device */
  pl_pool pool;
};

struct pl_dense_lu {
  pl_dense factors;
  pl_lu lu;
};

static pl_error *begin(pl_context *context) {
  pl_error_clear(&context->err);
  return &context->err;
}

/* Requires that `a` go with `like`, and have that shape. */
static pl_status require(const pl_dense *like, const pl_dense *a, size_t rows, size_t cols) {
  pl_error *err = &like->context->err;
  if (a->context != like->context || memcmp(a->field.p, like->field.p, sizeof a->field.p) != 0)
    pl_fail(err, PL_BAD_INPUT, "the matrices do not share a context and a prime");
  if (a->block.rows != rows || a->block.cols != cols)
    pl_fail(err, PL_BAD_INPUT, "a matrix is %zu x %zu, where %zu x %zu is needed", a->block.rows,
            a->block.cols, rows, cols);
  return err->status;
}

static void require_apart(const pl_dense *out, const pl_dense *in) {
  if (out == in) pl_fail(&out->context->err, PL_BAD_INPUT, "the result cannot replace an input");
}

pl_status pl_dense_create(pl_context *context, pl_dense **out, const char *prime, size_t rows,
                          size_t cols) {
  pl_error *err = begin(context);
  pl_dense *a = *out = malloc(sizeof *a);
  if (!a) return pl_fail(err, PL_FAILED, "out of memory");
  *a = (pl_dense){context, .pool = {.device = &context->device}};
  if (!rows || !cols || rows > PL_MAX_DIMENSION || cols > PL_MAX_DIMENSION)
    pl_fail(err, PL_BAD_INPUT, "a dense matrix has 1 to 2^32 - 1 rows and columns");
  if (!pl_field_parse(&a->field, prime, err))
    a->block = pl_block_alloc(&a->pool, PL_DEVICE, &a->field, rows, cols);
  if (!pl_device_wait(&context->device)) return PL_OK;
  pl_dense_free(a);
  *out = NULL;
  return err->status;
}

void pl_dense_free(pl_dense *a) {
  if (a) pl_pool_release(&a->pool);
  free(a);
}

/* Host room for as many of a's entries as are copied at a time, as a column. */
static pl_block alloc_stage(const pl_dense *a, pl_pool *pool, size_t words, size_t least_words) {
  pl_error *err = begin(a->context);
  if (words < least_words || words > PL_ELEMENT_WORDS)
    pl_fail(err, PL_BAD_INPUT, "a value has %zu to %d words here, not %zu", least_words,
            PL_ELEMENT_WORDS, words);
  *pool = (pl_pool){.device = &a->context->host};
  size_t count = pl_min(a->block.rows * a->block.cols, STAGED_BYTES / pl_field_bytes(&a->field));
  return pl_block_alloc(pool, PL_HOST, &a->field, count, 1);
}

pl_status pl_dense_set(pl_dense *a, const uint64_t *values, size_t words) {
  pl_device *device = &a->context->device;
  pl_pool pool;
  pl_block stage = alloc_stage(a, &pool, words, 1);
  size_t all = a->block.rows * a->block.cols;
  for (size_t done = 0; done < all && stage.data; done += stage.rows) {
    stage.rows = pl_min(stage.rows, all - done);
    for (size_t i = 0; i < stage.rows; i++)
      pl_field_set_words(&a->field, pl_at(stage, i, 0), values + (done + i) * words, words);
    pl_device_copy(device, pl_at(a->block, 0, done), stage.data, pl_block_bytes(stage));
  }
  pl_device_wait(device);
  pl_pool_release(&pool);
  return device->err->status;
}

pl_status pl_dense_get(const pl_dense *a, uint64_t *values, size_t words) {
  pl_device *device = &a->context->device;
  pl_pool pool;
  pl_block stage = alloc_stage(a, &pool, words, pl_ceil_div(a->field.bits, 64));
  size_t all = a->block.rows * a->block.cols;
  for (size_t done = 0; done < all && stage.data; done += stage.rows) {
    stage.rows = pl_min(stage.rows, all - done);
    pl_device_copy(device, stage.data, pl_at(a->block, 0, done), pl_block_bytes(stage));
    if (pl_device_wait(device)) break;
    for (size_t i = 0; i < stage.rows * words; i++)
      values[done * words + i] =
          i % words < stage.words ? pl_at(stage, i / words, 0)[i % words] : 0;
  }
  pl_pool_release(&pool);
  return device->err->status;
}

static pl_status form_product(pl_dense *c, const pl_dense *a, const pl_dense *b, bool gram) {
  pl_context *context = c->context;
  size_t rows = c->block.rows, inner = b->block.rows;
  begin(context);
  require_apart(c, a);
  require_apart(c, b);
  if (require(c, a, gram ? inner : rows, gram ? rows : inner) ||
      require(c, b, inner, c->block.cols))
    return PL_BAD_INPUT;
  if (gram)
    context->backend->gram(&context->device, &c->field, c->block,
                           (pl_gram){.left = a->block, .right = b->block, .symmetric = a == b});
  else
    context->backend->update(&context->device, &c->field, c->block,
                             (pl_update){.left = a->block, .right = b->block});
  return pl_device_wait(&context->device);
}

pl_status pl_dense_multiply(pl_dense *c, const pl_dense *a, const pl_dense *b) {
  return form_product(c, a, b, false);
}

pl_status pl_dense_gram(pl_dense *c, const pl_dense *a, const pl_dense *b) {
  return form_product(c, a, b, true);
}

pl_status pl_dense_lu_create(pl_dense_lu **out, const pl_dense *a) {
  pl_context *context = a->context;
  pl_error *err = begin(context);
  pl_dense_lu *made = *out = malloc(sizeof *made);
  if (!made) return pl_fail(err, PL_FAILED, "out of memory");
  pl_dense *factors = &made->factors;
  *factors = (pl_dense){context, a->field, .pool = {.device = &context->device}};
  pl_lu_init(&made->lu, &factors->pool, &context->device, context->backend->lu, &factors->field,
             a->block.rows, a->block.cols);
  pl_lu_factor(&made->lu, a->block);
  factors->block = made->lu.factors;
  if (!pl_device_wait(&context->device)) return PL_OK;
  pl_dense_lu_free(made);
  *out = NULL;
  return err->status;
}

void pl_dense_lu_free(pl_dense_lu *lu) {
  if (lu) pl_pool_release(&lu->factors.pool);
  free(lu);
}

size_t pl_dense_lu_rank(const pl_dense_lu *lu) { return lu->lu.rank; }

pl_status pl_dense_lu_get(const pl_dense_lu *lu, pl_dense *factors, size_t *row_order,
                          size_t *col_order) {
  pl_block own = lu->factors.block;
  begin(lu->factors.context);
  if (require(&lu->factors, factors, own.rows, own.cols)) return PL_BAD_INPUT;
  memcpy(row_order, lu->lu.row_order, own.rows * sizeof *row_order);
  memcpy(col_order, lu->lu.col_order, own.cols * sizeof *col_order);
  pl_block_copy(lu->lu.device, factors->block, own);
  return pl_device_wait(lu->lu.device);
}

/* With no b, the inverse. */
static pl_status substitute(const pl_dense_lu *lu, pl_dense *x, const pl_dense *b) {
  const pl_dense *a = &lu->factors;
  pl_error *err = begin(a->context);
  size_t n = a->block.rows, cols = b ? b->block.cols : n;
  if (b) require_apart(x, b);
  if (require(a, a, n, n) || require(a, x, n, cols) || (b && require(a, b, n, cols)))
    return PL_BAD_INPUT;
  if (!(b ? pl_lu_solve(&lu->lu, x->block, b->block) : pl_lu_invert(&lu->lu, x->block)))
    return pl_fail(err, PL_NO_ANSWER, "the matrix is singular: its rank is %zu of %zu", lu->lu.rank,
                   n);
  return pl_device_wait(lu->lu.device);
}

pl_status pl_dense_lu_solve(const pl_dense_lu *lu, pl_dense *x, const pl_dense *b) {
  return substitute(lu, x, b);
}

pl_status pl_dense_lu_invert(const pl_dense_lu *lu, pl_dense *x) { return substitute(lu, x, NULL); }
