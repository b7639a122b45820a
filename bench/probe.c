#include "bench/probe.h"

#include "base/util.h"
#include "bench/bench.h"
#include "lanczos/attempts.h"
#include "lanczos/recurrence.h"

/* The warm-up covers the recording of the graphs. */
enum { WARM_ITERATIONS = 6, LEAST_ITERATIONS = 10 };

/* Ranks that wait for each other vary more. */
static double least_seconds(const pl_context *context) {
  return context->grid.ranks > 1 ? 1.5 : 0.5;
}

typedef struct {
  double seconds;
  pl_statistics warm;
} stopwatch;

pl_status probe_open(probe *p, pl_system *system, size_t width) {
  pl_context *context = system->context;
  pl_device *device = &context->device;
  *p = (probe){.context = context, .pool = {.device = device}};
  pl_resident strip;
  pl_device_drop_scratch(device);
  pl_statistics_begin(system);
  if (pl_guard_open(&p->guard, system, (pl_identity){0}) ||
      pl_load(system, &p->pool, &strip, width))
    return context->err.status;
  p->layout_bytes = device->bytes_held - device->scratch_bytes;
  if (pl_operator_init(&p->op, &p->pool, system, &p->guard, strip, width, context->options.seed))
    return context->err.status;
  size_t rows = pl_max(p->op.n, strip.rows), cols = p->op.image.cols;
  p->random = pl_block_alloc(&p->pool, PL_HOST, p->op.f, rows, cols);
  if (p->random.data) pl_block_random(p->op.f, p->random, 0, context->options.seed);
  p->in = pl_block_clone(&p->pool, PL_DEVICE, p->random);
  p->out = pl_block_alloc(&p->pool, PL_DEVICE, p->op.f, rows, cols);
  return context->err.status;
}

void probe_close(probe *p) {
  pl_guard_close(&p->guard);
  pl_pool_release(&p->pool);
}

static void multiply(void *argument) {
  probe *p = argument;
  pl_operator_multiply(&p->op, p->direction, p->out, p->in);
}

double probe_product_seconds(probe *p, pl_direction direction) {
  p->direction = direction;
  return pl_time(&p->context->device, multiply, p);
}

static void multiply_both_ways(void *argument) {
  probe *p = argument;
  pl_operator_multiply(&p->op, PL_FORWARD, p->op.image, p->in);
  pl_operator_multiply(&p->op, PL_TRANSPOSED, p->out, p->op.image);
}

double probe_sparse_seconds(probe *p) {
  return (double)p->op.parts * pl_time(&p->context->device, multiply_both_ways, p);
}

static bool enough(void *user, const pl_statistics *s) {
  stopwatch *watch = user;
  pl_statistics *warm = &watch->warm;
  if (s->iterations == WARM_ITERATIONS && s->dimensions < s->dimension_bound / 2) *warm = *s;
  return s->iterations >= WARM_ITERATIONS + LEAST_ITERATIONS &&
         s->iteration_seconds > warm->iteration_seconds + watch->seconds;
}

double probe_iteration_seconds(probe *p) {
  pl_context *context = p->context;
  const pl_options options = context->options;
  stopwatch watch = {.seconds = least_seconds(context)};
  const pl_statistics *s = &context->statistics, *warm = &watch.warm;
  context->options.progress = enough;
  context->options.user = &watch;
  pl_block first = pl_operator_share(&p->op, &p->pool, p->op.width);
  if (first.data) pl_operator_random(&p->op, first, options.seed);
  if (pl_recurrence_run(&p->op, pl_operator_share(&p->op, &p->pool, 1), first, 1,
                        pl_operator_share(&p->op, &p->pool, 0)) == PL_STOPPED)
    pl_error_clear(&context->err);
  context->options = options;
  return (s->iteration_seconds - warm->iteration_seconds) /
         (double)pl_max(s->iterations - warm->iterations, 1);
}
