/* The sparse products, and whole iterations, on matrices of the model. */
#include <string.h>

#include "base/util.h"
#include "bench/probe.h"
#include "bench/workload.h"
#include "lanczos/arrange.h"
#include "sparse/model.h"
#include "sparse/reference.h"

enum { WEIGHT = 150 };

typedef struct {
  const char *matrix;
  size_t rows, bits;
  bool shuffled; /* these come last, as the columns stay shuffled */
  bool small;
} problem;

static const problem problems[] = {
    {"nfs-20k", 20000, 256, false, true},     {"nfs-20k", 20000, 512, false, true},
    {"nfs-1m", 1000000, 256, false, false},   {"nfs-1m", 1000000, 512, false, false},
    {"nfs-1m", 1000000, 1024, false, false},  {"nfs-1m-shuffled", 1000000, 512, true, false},
    {"nfs-10m", 10000000, 512, false, false},
};

typedef struct {
  bench *b;
  const problem *problem;
  workload *w;
  probe probe;
  double bytes_per_nonzero;
} run;

static const char *const kinds[] = {"forward", "transposed", "iteration"};

static bench_result named(const problem *p, size_t kind) {
  bench_result result = {0};
  snprintf(result.name, sizeof result.name, "sparse/%s/%s/%zu", p->matrix, kinds[kind], p->bits);
  return result;
}

static void record(run *r, size_t kind, double seconds, bool correct) {
  bench_result result = named(r->problem, kind);
  bool whole = kind == PL_DIRECTIONS;
  double products = (whole ? 2 : 1) * (double)r->w->count * (double)r->probe.op.width;
  result.seconds = seconds;
  bench_rate_products(&result, products, r->probe.op.f);
  int length = snprintf(result.remark, sizeof result.remark, "block %zu, %.1f G/s",
                        r->probe.op.width, products / seconds / 1e9);
  if (whole && r->b->context->device.is_gpu)
    snprintf(result.remark + length, sizeof result.remark - (size_t)length,
             ", %.2f bytes a nonzero", r->bytes_per_nonzero);
  bench_record(r->b, &result, correct);
}

static void time_product(run *r, pl_direction direction) {
  probe *p = &r->probe;
  pl_device *device = p->pool.device;
  double seconds = probe_product_seconds(p, direction);
  pl_pool pool = {.device = device};
  pl_block out = pl_block_clone(&pool, PL_HOST, p->out);
  uint32_t *diagonal = pl_alloc(&pool, PL_HOST, out.rows, sizeof *diagonal);
  pl_device_copy(device, diagonal, direction == PL_FORWARD ? p->op.d2 : p->op.d1,
                 out.rows * sizeof *diagonal);
  if (!pl_device_wait(device))
    record(r, direction, seconds, workload_check(r->w, direction, out, p->random, diagonal));
  pl_pool_release(&pool);
}

/* Whenever the recurrence stops, xᵀ·B·x = xᵀ·r. An error in any step would break that. */
static bool is_galerkin(probe *p) {
  const pl_field *f = p->op.f;
  pl_block x = p->guard.good.block[PL_X], bx = pl_operator_share(&p->op, &p->pool, 1);
  if (pl_operator_apply_host(&p->op, bx, x)) return false;
  pl_word left[PL_MAX_WORDS], right[PL_MAX_WORDS];
  pl_reference_dot(f, left, x, 0, bx, 0);
  pl_reference_dot(f, right, x, 0, p->random, 0);
  return !pl_field_is_zero(f, left) && !memcmp(left, right, pl_field_bytes(f));
}

static void run_problem(bench *b, const problem *p, workload *w) {
  pl_context *context = b->context;
  pl_system system = {.context = context, .matrix = workload_matrix(w)};
  pl_model_prime(&system.field, p->bits, context->options.seed);
  w->field = system.field;
  run r = {.b = b, .problem = p, .w = w};
  size_t width = context->options.block;
  if (pl_arrange(&system, 1, &width)) return;
  if (!probe_open(&r.probe, &system, width)) {
    for (pl_direction d = 0; d < PL_DIRECTIONS; d++) time_product(&r, d);
    size_t dense_bytes = PL_MODEL_DENSE * w->rows * pl_field_bytes(&w->field);
    r.bytes_per_nonzero =
        (double)(r.probe.layout_bytes + context->device.scratch_bytes - dense_bytes) /
        (double)w->count;
    double seconds = probe_iteration_seconds(&r.probe);
    if (!context->err.status) record(&r, PL_DIRECTIONS, seconds, is_galerkin(&r.probe));
  }
  probe_close(&r.probe);
}

static bool is_wanted(const bench *b, const problem *p) {
  bool wanted = false;
  for (size_t kind = 0; kind < PL_LENGTH(kinds); kind++)
    wanted |= bench_wanted(b, named(p, kind).name);
  return wanted && (p->small || !b->small);
}

void bench_sparse(bench *b) {
  workload w = {0};
  for (const problem *p = problems; p < problems + PL_LENGTH(problems); p++) {
    if (!is_wanted(b, p)) continue;
    if (w.rows != p->rows) {
      workload_free(&w);
      if (workload_draw(&w, b->context, p->rows, WEIGHT)) break;
    }
    if (p->shuffled) workload_shuffle(&w);
    run_problem(b, p, &w);
  }
  workload_free(&w);
}
