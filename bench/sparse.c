/* The sparse products, and whole iterations, on matrices of the model. */
#include <string.h>

#include "base/util.h"
#include "bench/workload.h"
#include "lanczos/attempts.h"
#include "lanczos/recurrence.h"
#include "sparse/model.h"
#include "sparse/reference.h"

enum { WARM_ITERATIONS = 3, LEAST_ITERATIONS = 10 };
static const double ITERATION_SECONDS = 0.2;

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
  pl_operator op;
  pl_pool pool; /* on the device */
  double bytes_per_nonzero;
  pl_direction direction;
  pl_block in, out;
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
  double products = (whole ? 2 : 1) * (double)r->w->count * (double)r->op.width;
  result.seconds = seconds;
  bench_rate_products(&result, products, r->op.f);
  int length = snprintf(result.remark, sizeof result.remark, "block %zu, %.1f G/s", r->op.width,
                        products / seconds / 1e9);
  if (whole && r->b->context->device.is_gpu)
    snprintf(result.remark + length, sizeof result.remark - (size_t)length,
             ", %.2f bytes a nonzero", r->bytes_per_nonzero);
  bench_record(r->b, &result, correct);
}

static void multiply(void *argument) {
  run *r = argument;
  pl_context *context = r->b->context;
  context->backend->mul(&context->device, r->op.f, r->op.strip.product, r->direction, r->out, r->in,
                        r->op.d1);
}

static void time_products(run *r, pl_block in) {
  pl_device *device = &r->b->context->device;
  pl_block out = pl_operator_share(&r->op, &r->pool, in.cols);
  uint32_t *diagonal = pl_alloc(&r->pool, PL_HOST, in.rows, sizeof *diagonal);
  pl_device_copy(device, diagonal, r->op.d1, in.rows * sizeof *diagonal);
  r->in = pl_block_clone(&r->pool, PL_DEVICE, in);
  r->out = pl_block_clone(&r->pool, PL_DEVICE, out);
  for (r->direction = 0; r->direction < PL_DIRECTIONS; r->direction++) {
    double seconds = bench_time(r->b, multiply, r);
    pl_block_copy(device, out, r->out);
    if (pl_device_wait(device)) return;
    record(r, r->direction, seconds, workload_check(r->w, r->direction, out, in, diagonal));
  }
}

/* Leaves the seconds of the warm-up in `user`. */
static bool enough(void *user, const pl_statistics *s) {
  if (s->iterations == WARM_ITERATIONS) *(double *)user = s->iteration_seconds;
  return s->iterations >= WARM_ITERATIONS + LEAST_ITERATIONS &&
         s->iteration_seconds > ITERATION_SECONDS;
}

/* Whenever the recurrence stops, xᵀ·B·x = xᵀ·r. An error in any step would break that. */
static bool is_galerkin(run *r, pl_block x, pl_block rhs) {
  const pl_field *f = r->op.f;
  pl_block bx = pl_operator_share(&r->op, &r->pool, 1);
  if (pl_operator_apply_host(&r->op, bx, x)) return false;
  pl_word left[PL_MAX_WORDS], right[PL_MAX_WORDS];
  pl_reference_dot(f, left, x, 0, bx, 0);
  pl_reference_dot(f, right, x, 0, rhs, 0);
  return !pl_field_is_zero(f, left) && !memcmp(left, right, pl_field_bytes(f));
}

static void time_iterations(run *r, pl_block first) {
  pl_context *context = r->b->context;
  double warm = 0;
  context->options.progress = enough;
  context->options.user = &warm;
  context->statistics = (pl_statistics){.dimension_bound = r->op.n};
  context->stop = false;
  pl_block x = pl_operator_share(&r->op, &r->pool, 1);
  if (pl_recurrence_run(&r->op, x, first, 1, pl_operator_share(&r->op, &r->pool, 0)) == PL_STOPPED)
    pl_error_clear(&context->err);
  context->options.progress = NULL;
  const pl_statistics *s = &context->statistics;
  if (!context->err.status)
    record(r, PL_DIRECTIONS,
           (s->iteration_seconds - warm) / (double)(s->iterations - WARM_ITERATIONS),
           is_galerkin(r, x, first));
}

static void run_problem(bench *b, const problem *p, workload *w) {
  pl_context *context = b->context;
  pl_device *device = &context->device;
  pl_system system = {.context = context, .matrix = workload_matrix(w)};
  pl_model_prime(&system.field, p->bits, context->options.seed);
  w->f = &system.field;
  run r = {.b = b, .problem = p, .w = w, .pool = {.device = device}};
  size_t width = pl_first_width(&system);
  pl_resident strip;
  pl_device_drop_scratch(device);
  if (!pl_load(&system, &r.pool, &strip, width)) {
    size_t layout_bytes = device->bytes_held - device->scratch_bytes -
                          PL_MODEL_DENSE * w->rows * pl_field_bytes(w->f);
    pl_operator_init(&r.op, &r.pool, &system, strip, width, context->options.seed);
    pl_block random = pl_operator_share(&r.op, &r.pool, width);
    if (random.data) {
      pl_operator_random(&r.op, random, context->options.seed);
      time_products(&r, random);
      r.bytes_per_nonzero = (double)(layout_bytes + device->scratch_bytes) / (double)w->count;
      time_iterations(&r, random);
    }
  }
  pl_pool_release(&r.pool);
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
      if (workload_draw(&w, b->context, p->rows)) break;
    }
    if (p->shuffled) workload_shuffle(&w);
    run_problem(b, p, &w);
  }
  workload_free(&w);
}
