/* Tuning: changes one choice of one axis at a time, and keeps what makes the plan faster. */
#include <math.h>

#include "primitives/fft/plan.h"

/* A sample of the batch should not fit in the cache unless the batch does. */
enum { GPU_SAMPLE_BYTES = 256 << 20, CPU_SAMPLE_BYTES = 4 << 20, TIMINGS = 3 };

static const double TIMING_SECONDS = 5e-4;
static const double WORTHWHILE = 0.985; /* smaller gains are noise */

typedef struct {
  pl_fft *plan;
  void *signal, *spectrum;
  size_t count;
  pl_fft_recipe recipes[PL_FFT_MAX_DIMENSIONS];
  double seconds;
} contest;

static double time_round_trips(const contest *c, const pl_fft *plan, size_t repeats) {
  double start = pl_now();
  for (size_t i = 0; i < repeats; i++) {
    pl_fft_run(plan, PL_FFT_FORWARD, c->spectrum, c->signal, c->count);
    pl_fft_run(plan, PL_FFT_INVERSE, c->signal, c->spectrum, c->count);
  }
  pl_device_wait(plan->queue->device);
  return (pl_now() - start) / (double)repeats;
}

static double time_schedule(const contest *c, pl_fft_schedule *schedule) {
  pl_fft plan = *c->plan;
  plan.schedule = schedule;
  double least = time_round_trips(c, &plan, 1);
  for (size_t i = 0; i < TIMINGS; i++)
    least = fmin(least, time_round_trips(c, &plan, 1 + (size_t)(TIMING_SECONDS / (least + 1e-6))));
  return least;
}

static void try_rank(contest *c, size_t *rank, size_t candidate) {
  size_t before = *rank;
  *rank = candidate;
  pl_fft_schedule *schedule = pl_fft_schedule_create(c->plan, c->recipes);
  double seconds = schedule ? time_schedule(c, schedule) : INFINITY;
  if (seconds < WORTHWHILE * c->seconds) {
    pl_fft_schedule_free(c->plan->schedule);
    c->plan->schedule = schedule;
    c->seconds = seconds;
  } else {
    pl_fft_schedule_free(schedule);
    *rank = before;
  }
}

void pl_fft_tune(pl_fft *plan) {
  pl_pool pool = {.device = plan->queue->device};
  size_t sample_bytes = pool.device->is_gpu ? GPU_SAMPLE_BYTES : CPU_SAMPLE_BYTES;
  contest c = {
      plan, .count = pl_min(plan->batch, pl_ceil_div(sample_bytes, plan->bytes[PL_FFT_INVERSE]))};
  c.signal = pl_alloc(&pool, PL_DEVICE, c.count, plan->bytes[PL_FFT_FORWARD]);
  c.spectrum = pl_alloc(&pool, PL_DEVICE, c.count, plan->bytes[PL_FFT_INVERSE]);
  if (c.spectrum) {
    c.seconds = time_schedule(&c, plan->schedule);
    for (size_t a = 0; a < plan->axes; a++)
      for (size_t choice = 0; choice < PL_FFT_CHOICES; choice++)
        for (size_t rank = 1; rank < PL_FFT_RANKS; rank++)
          try_rank(&c, &c.recipes[a].rank[choice], rank);
  }
  pl_pool_release(&pool);
}
