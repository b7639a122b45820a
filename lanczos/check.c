/* The integrity check. X mixes every earlier block, so what holds against Z = X·C, for a random C,
 * holds against them all. An error in any step stays visible from then on:
 *
 *     Vᵀ·BZ = 0             V is orthogonal to the earlier blocks
 *     Zᵀ·BZ = Zᵀ·R·C        X solves B·X = R within them
 *
 * An error in Q, F or the lead rows would show there only one step later, when a checkpoint might
 * already hold it. So those are checked too:
 *
 *     BVᵀ·BZ = T·(Q·F)ᵀ·BZ  the next V will be orthogonal to the earlier blocks
 *     the lead rows are Rᵀ·V, Rᵀ·BV and Rᵀ·Q */
#include <inttypes.h>
#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "lanczos/run.h"

/* The products of tall blocks, which lie together in `all`. Each has w columns. */
typedef struct {
  pl_block all;
  pl_block r_z, x_bz, v_bz, bv_bz, q_bz;
  pl_block lead_v, lead_bv, lead_q;
} sums;

typedef struct {
  pl_run *run;
  pl_pool pool; /* on the device */
  pl_block c;
} check;

static pl_block take_rows(pl_block *rest, size_t rows) {
  pl_block taken = pl_block_rows(*rest, 0, rows);
  *rest = pl_block_rows(*rest, rows, rest->rows - rows);
  return taken;
}

static sums alloc_sums(check *k, pl_memory where) {
  size_t w = k->c.cols, solutions = k->c.rows, lead = k->run->lead.cols;
  sums s = {.all =
                pl_block_alloc(&k->pool, where, k->run->op->f, 2 * solutions + 3 * (w + lead), w)};
  pl_block rest = s.all;
  if (!rest.data) return s;
  s.r_z = take_rows(&rest, solutions), s.x_bz = take_rows(&rest, solutions);
  s.v_bz = take_rows(&rest, w), s.bv_bz = take_rows(&rest, w), s.q_bz = take_rows(&rest, w);
  s.lead_v = take_rows(&rest, lead), s.lead_bv = take_rows(&rest, lead), s.lead_q = rest;
  return s;
}

static void gram(const check *k, pl_block out, pl_block left, pl_block right) {
  pl_context *context = k->run->context;
  context->backend->gram(&context->device, k->run->op->f, out,
                         (pl_gram){.left = left, .right = right});
}

static void form_sums(const check *k, const sums *s, pl_block c) {
  pl_run *run = k->run;
  const pl_backend *backend = run->context->backend;
  pl_window in = run->window;
  pl_block z = in.spare;
  backend->update(k->pool.device, run->op->f, z, (pl_update){.left = run->x, .right = c});
  backend->gram(k->pool.device, run->op->f, s->r_z,
                (pl_gram){.left = run->lead, .more = run->extra, .right = z});
  pl_operator_apply(run->op, z, z);
  gram(k, s->x_bz, run->x, z);
  gram(k, s->v_bz, in.v, z);
  gram(k, s->bv_bz, in.bv, z);
  gram(k, s->q_bz, in.q, z);
  gram(k, s->lead_v, run->lead, in.v);
  gram(k, s->lead_bv, run->lead, in.bv);
  gram(k, s->lead_q, run->lead, in.q);
}

/* aᵀ·b, on the host. */
static pl_block cross(check *k, pl_block a, pl_block b) {
  const pl_field *f = k->run->op->f;
  pl_block out = pl_block_alloc(&k->pool, PL_HOST, f, a.cols, b.cols);
  if (out.data) pl_dense_gram_cpu(&k->run->context->host, f, out, (pl_gram){.left = a, .right = b});
  return out;
}

static bool same(pl_block a, pl_block b) {
  return a.data && b.data && !memcmp(a.data, b.data, pl_block_bytes(a));
}

/* What is wrong, or NULL. */
static const char *judge(check *k, const sums *s) {
  pl_step *step = &k->run->step;
  if (!pl_block_all_zero(s->v_bz)) return "the block is not orthogonal to the earlier ones";
  pl_block z_bz = cross(k, k->c, s->x_bz);
  if (!same(z_bz, cross(k, s->r_z, k->c))) return "the solution so far is wrong";
  if (!same(s->bv_bz, cross(k, step->t, cross(k, step->factor, s->q_bz))))
    return "the previous block is wrong";
  if (!same(s->lead_v, step->lead.v) || !same(s->lead_q, step->lead.q) ||
      !same(s->lead_bv, pl_step_lead_bv(step)))
    return "the products with the right-hand sides are wrong";
  return NULL;
}

pl_status pl_run_check(pl_run *run) {
  pl_context *context = run->context;
  const pl_field *f = run->op->f;
  check k = {.run = run, .pool = {.device = &context->device}};
  k.c = pl_block_alloc(&k.pool, PL_HOST, f, run->x.cols, run->step.width);
  uint64_t key = pl_random(pl_operator_key(run->op, PL_KEY_CHECK), context->statistics.checks++);
  if (k.c.data) pl_block_random(f, k.c, 0, key);
  pl_block c = pl_block_clone(&k.pool, PL_DEVICE, k.c);
  sums on_device = alloc_sums(&k, PL_DEVICE), s = alloc_sums(&k, PL_HOST);
  int64_t *slots = pl_alloc(&k.pool, PL_HOST, pl_grid_sum_slots(s.all), sizeof *slots);

  if (!pl_grid_agree(&context->grid)) {
    form_sums(&k, &on_device, c);
    pl_block_copy(&context->device, s.all, on_device.all);
    pl_device_wait(&context->device);
    const char *wrong = pl_grid_sum(&context->grid, f, s.all, NULL, slots) ? NULL : judge(&k, &s);
    if (wrong)
      pl_fault(context, "a check failed at iteration %" PRIu64 ": %s", run->iterations, wrong);
  }
  pl_pool_release(&k.pool);
  return pl_grid_agree(&context->grid);
}
