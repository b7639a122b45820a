#include "lanczos/step.h"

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

void pl_step_init(pl_step *step, pl_pool *pool, pl_device *host, const pl_field *f, size_t width,
                  size_t lead, size_t extra) {
  *step = (pl_step){.host = host, .f = f, .width = width};
  step->coefficients = pl_coefficients_alloc(pool, PL_PINNED, f, width, lead + extra);
  step->lead = pl_window_alloc(pool, PL_HOST, f, lead, width);
  step->inverse = pl_block_alloc(pool, PL_HOST, f, width, width);
  step->factor = pl_block_alloc(pool, PL_HOST, f, width, width);
  step->work = pl_block_alloc(pool, PL_HOST, f, width, width);
  step->v_r = pl_block_alloc(pool, PL_HOST, f, width, lead + extra);
  step->sums = pl_block_alloc(pool, PL_PINNED, f, 2 * width + extra, width);
  /* The most that a plan uses. One rank failing between two sums would strand the others. */
  if (!pl_device_scratch(host, 2 * (width + 1) * (width + lead + extra) * pl_field_bytes(f)))
    return;
  step->t = pl_block_rows(step->sums, 0, width);
  step->u = pl_block_rows(step->sums, width, width);
  step->extra_v = pl_block_rows(step->sums, 2 * width, extra);
}

static void multiply(const pl_step *step, pl_block out, pl_block a, pl_block b) {
  pl_dense_update_cpu(step->host, step->f, out, (pl_update){.left = a, .right = b});
}

/* out = sign·(a·d + b·(1 − d)), where a NULL block stands for zero. */
static void blend(const pl_step *step, pl_block out, int sign, const pl_block *a,
                  const pl_block *b) {
  static const pl_word zero[PL_MAX_WORDS];
  for (size_t i = 0; i < step->width; i++) {
    for (size_t j = 0; j < step->width; j++) {
      const pl_block *from = step->selected[j] ? a : b;
      (sign < 0 ? pl_field_negate : pl_field_copy)(step->f, pl_at(out, i, j),
                                                   from ? pl_at(*from, i, j) : zero);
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
static void advance_lead(pl_step *step) {
  pl_block bv = step->lead.bv;
  pl_block_zero_cols(step->host, bv, 0, bv.cols);
  for (size_t j = 0; j < bv.rows; j++) {
    if (!step->ever_selected[j])
      pl_block_copy(step->host, pl_block_rows(bv, j, 1), pl_block_rows(step->t, j, 1));
    step->ever_selected[j] |= step->selected[j];
  }
  pl_step_advance(step, step->host, &step->lead, &step->coefficients);
}

size_t pl_step_plan(pl_step *step) {
  step->rank =
      pl_dense_invert_symmetric(step->host, step->f, step->inverse, step->selected, step->t);
  plan_next(step);
  plan_carry(step);
  plan_gain(step);
  advance_lead(step);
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
