#include "lanczos/step.h"

#include "base/util.h"
#include "gpu_dense/eliminate.h"

pl_window pl_window_alloc(pl_pool *pool, pl_memory where, const pl_field *f, size_t rows,
                          size_t width) {
  return (pl_window){
      pl_block_alloc(pool, where, f, rows, width), pl_block_alloc(pool, where, f, rows, width),
      pl_block_alloc(pool, where, f, rows, width), pl_block_alloc(pool, where, f, rows, width)};
}

pl_coefficients pl_coefficients_alloc(pl_pool *pool, pl_memory where, const pl_field *f,
                                      size_t width, size_t solutions) {
  pl_coefficients c = {.all = pl_block_alloc(pool, where, f, 4 * width + solutions, width)};
  if (!c.all.data) return c;
  c.next = pl_block_rows(c.all, 0, 2 * width);
  c.carry = pl_block_rows(c.all, 2 * width, 2 * width);
  c.gain = (pl_block){pl_at(c.all, 4 * width, 0), width, solutions, f->words};
  return c;
}

/* A plan takes as long on an H100 as on its host where width²·words is about this: from a width of
 * 17 at 128 bits down to 6 at 1024. */
enum { WIDE_FROM = 576 };

bool pl_step_is_wide(const pl_field *f, size_t width) {
  return width * width * f->words >= WIDE_FROM;
}

static bool is_staged(const pl_step *step) { return step->algebra != step->host; }

static pl_step_stage stage_alloc(pl_pool *pool, const pl_field *f, size_t width, size_t lead,
                                 size_t solutions) {
  return (pl_step_stage){pl_block_alloc(pool, PL_DEVICE, f, width, width),
                         pl_block_alloc(pool, PL_DEVICE, f, width, pl_max(width, solutions)),
                         pl_block_alloc(pool, PL_DEVICE, f, width, pl_max(width, solutions)),
                         pl_window_alloc(pool, PL_DEVICE, f, lead, width),
                         pl_coefficients_alloc(pool, PL_DEVICE, f, width, solutions)};
}

void pl_step_init(pl_step *step, pl_pool *pool, pl_device *host, const pl_field *f, size_t width,
                  size_t lead, size_t extra) {
  *step = (pl_step){.host = host, .f = f, .width = width};
  step->algebra = pl_step_is_wide(f, width) ? pool->device : host;
  /* Beside a GPU the host's threads are asleep, and can take milliseconds to gather. */
  step->host_threads = pool->device->is_gpu ? 1 : host->threads;
  pl_memory where = is_staged(step) ? PL_PINNED : PL_HOST;
  step->coefficients = pl_coefficients_alloc(pool, PL_PINNED, f, width, lead + extra);
  step->lead = pl_window_alloc(pool, where, f, lead, width);
  step->inverse = pl_block_alloc(pool, where, f, width, width);
  step->factor = pl_block_alloc(pool, where, f, width, width);
  step->work = pl_block_alloc(pool, where, f, width, width);
  step->v_r = pl_block_alloc(pool, where, f, width, lead + extra);
  step->sums = pl_block_alloc(pool, PL_PINNED, f, 2 * width + extra, width);
  pl_lu_init(&step->lu, pool, step->algebra, pl_backend_of(step->algebra)->lu, f, width, width);
  if (is_staged(step)) step->stage = stage_alloc(pool, f, width, lead, lead + extra);
  if (pool->device->err->status) return;
  step->t = pl_block_rows(step->sums, 0, width);
  step->u = pl_block_rows(step->sums, width, width);
  step->extra_v = pl_block_rows(step->sums, 2 * width, extra);
}

/* A block like b where the algebra can reach it: b itself, or the start of `room`. */
static pl_block place(const pl_step *step, pl_block room, pl_block b) {
  if (is_staged(step)) b.data = room.data;
  return b;
}

static pl_block send(const pl_step *step, pl_block room, pl_block b) {
  if (is_staged(step)) pl_block_copy(step->algebra, room, b);
  return place(step, room, b);
}

static void receive(const pl_step *step, pl_block out, pl_block placed) {
  if (!is_staged(step)) return;
  pl_block_copy(step->algebra, out, placed);
  pl_device_wait(step->algebra);
}

static void multiply(const pl_step *step, pl_block out, pl_block a, pl_block b) {
  pl_block product = place(step, step->stage.out, out);
  pl_update update = {.left = send(step, step->stage.left, a),
                      .right = send(step, step->stage.right, b)};
  pl_backend_of(step->algebra)->update(step->algebra, step->f, product, update);
  receive(step, out, product);
}

/* W = a⁻¹; false if a is singular, or the device has failed. */
static bool invert(pl_step *step, pl_block a) {
  pl_block inverse = place(step, step->stage.out, step->inverse);
  pl_lu_factor(&step->lu, send(step, step->lu.factors, a));
  if (!pl_lu_invert(&step->lu, inverse)) return false;
  receive(step, step->inverse, inverse);
  return true;
}

/* In a symmetric matrix, the rows and columns of a basis of the columns form an invertible block.
 * The identity stands in for the others. */
static void invert_selected(pl_step *step) {
  size_t w = step->width;
  pl_block_identity(step->work);
  for (size_t i = 0; i < w; i++)
    for (size_t j = 0; j < w; j++)
      if (step->selected[i] && step->selected[j])
        pl_field_copy(step->f, pl_at(step->work, i, j), pl_at(step->t, i, j));
  invert(step, step->work);
  for (size_t j = 0; j < w; j++)
    if (!step->selected[j]) *pl_at(step->inverse, j, j) = 0;
}

static void plan_inverse(pl_step *step) {
  if (invert(step, step->t)) {
    step->rank = step->width;
    for (size_t j = 0; j < step->width; j++) step->selected[j] = true;
  } else {
    step->rank = pl_dense_independent_columns(step->host, step->f, step->selected, step->t);
    invert_selected(step);
  }
}

/* out = sign·(a·d + b·(1 − d)), where a NULL block stands for zero. */
static void blend(const pl_step *step, pl_block out, int sign, const pl_block *a,
                  const pl_block *b) {
  for (size_t i = 0; i < step->width; i++) {
    for (size_t j = 0; j < step->width; j++) {
      const pl_block *from = step->selected[j] ? a : b;
      (sign < 0 ? pl_field_negate : pl_field_copy)(step->f, pl_at(out, i, j),
                                                   from ? pl_at(*from, i, j) : pl_zero);
    }
  }
}

static void plan_next(const pl_step *step) {
  static const pl_word one[PL_MAX_WORDS] = {1};
  size_t w = step->width;
  pl_block for_v = pl_block_rows(step->coefficients.next, 0, w);
  pl_block for_q = pl_block_rows(step->coefficients.next, w, w);
  blend(step, step->work, -1, &step->u, &step->t);
  multiply(step, for_v, step->inverse, step->work);
  for (size_t j = 0; j < w; j++)
    if (!step->selected[j]) pl_field_add(step->f, pl_at(for_v, j, j), pl_at(for_v, j, j), one);
  blend(step, step->work, -1, &step->t, NULL);
  multiply(step, for_q, step->factor, step->work);
}

static void plan_carry(const pl_step *step) {
  size_t w = step->width;
  if (step->rank == w) {
    pl_block_copy(step->host, step->factor, step->inverse);
    return;
  }
  pl_block_copy(step->host, step->coefficients.carry, step->inverse);
  blend(step, pl_block_rows(step->coefficients.carry, w, w), 1, NULL, &step->factor);
  pl_block_identity(step->factor);
}

static void plan_gain(const pl_step *step) {
  pl_block_transpose(step->f, step->v_r, 0, step->lead.v);
  pl_block_transpose(step->f, step->v_r, step->lead.v.rows, step->extra_v);
  multiply(step, step->coefficients.gain, step->inverse, step->v_r);
}

/* Until it is first selected, a column of V₀ differs from that of V only by earlier blocks, so its
 * row of V₀ᵀBV is that of T. Afterwards it lies in the earlier blocks, and the row is zero. */
pl_block pl_step_lead_bv(const pl_step *step) {
  pl_block bv = step->lead.bv;
  pl_block_zero_cols(step->host, bv, 0, bv.cols);
  for (size_t j = 0; j < bv.rows; j++)
    if (!step->ever_selected[j])
      pl_block_copy(step->host, pl_block_rows(bv, j, 1), pl_block_rows(step->t, j, 1));
  return bv;
}

static void advance_lead(pl_step *step) {
  pl_step_lead_bv(step);
  for (size_t j = 0; j < step->lead.v.rows; j++) step->ever_selected[j] |= step->selected[j];
  if (!is_staged(step)) {
    pl_step_advance(step, step->host, &step->lead, &step->coefficients);
    return;
  }
  pl_window *staged = &step->stage.lead;
  send(step, step->stage.coefficients.all, step->coefficients.all);
  send(step, staged->v, step->lead.v);
  send(step, staged->bv, step->lead.bv);
  send(step, staged->q, step->lead.q);
  pl_step_advance(step, step->algebra, staged, &step->stage.coefficients);
  receive(step, step->lead.v, staged->v);
  receive(step, step->lead.q, staged->q);
}

size_t pl_step_plan(pl_step *step) {
  int threads = step->host->threads;
  step->host->threads = step->host_threads;
  plan_inverse(step);
  plan_next(step);
  plan_carry(step);
  plan_gain(step);
  advance_lead(step);
  step->host->threads = threads;
  return step->rank;
}

void pl_step_advance(const pl_step *step, pl_device *device, pl_window *window,
                     const pl_coefficients *coefficients) {
  pl_update_fn *update = pl_backend_of(device)->update;
  pl_window old = *window;
  for (size_t j = 0; j < step->width; j++)
    if (!step->selected[j]) pl_block_zero_cols(device, old.bv, j, 1);
  update(
      device, step->f, old.bv,
      (pl_update){.left = old.v, .more = old.q, .right = coefficients->next, .accumulate = true});
  if (step->rank == step->width) {
    *window = (pl_window){.v = old.bv, .q = old.v, .bv = old.q, .spare = old.spare};
    return;
  }
  update(device, step->f, old.spare,
         (pl_update){.left = old.v, .more = old.q, .right = coefficients->carry});
  *window = (pl_window){.v = old.bv, .q = old.spare, .bv = old.q, .spare = old.v};
}
