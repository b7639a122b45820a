/* A batch shared among queues, with a thread for each. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/fft/plan.h"

enum { SAMPLE_BYTES = 16 << 20, TIMINGS = 3 };

typedef struct {
  pl_fft_team *team;
  pl_fft *plan;
  double speed;
  size_t share;

  /* Its part of the current job. */
  void *out;
  const void *in;
  size_t count;
  double seconds;
  pthread_t thread;
  bool has_thread;
} member;

struct pl_fft_team {
  pl_fft_direction direction; /* of the current job */
  size_t count;
  member members[];
};

static pl_device *device_of(const member *m) { return m->plan->queue->device; }

static bool is_first_on_its_queue(const member *m) {
  const member *first = m->team->members;
  while (device_of(first) != device_of(m)) first++;
  return first == m;
}

/* Does the parts of all members on one queue. */
static void *work(void *argument) {
  member *first = argument;
  pl_fft_team *team = first->team;
  double start = pl_now();
  pl_device *device = pl_queue_begin(first->plan->queue);
  for (member *m = first; m < team->members + team->count; m++)
    if (device_of(m) == device && m->count)
      pl_fft_run_host(m->plan, team->direction, m->out, m->in, m->count);
  for (member *m = first; m < team->members + team->count; m++)
    if (device_of(m) == device) m->seconds = pl_now() - start;
  return NULL;
}

static pl_status adopt(pl_error *err, const pl_error *other) {
  return other->status ? pl_fail(err, other->status, "%s", other->message) : err->status;
}

/* The caller works for the first member, and for any that could get no thread. */
static pl_status run_job(pl_fft_team *team, pl_fft_direction direction) {
  member *first = team->members, *end = first + team->count;
  team->direction = direction;
  for (member *m = first + 1; m < end; m++)
    m->has_thread = is_first_on_its_queue(m) && !pthread_create(&m->thread, NULL, work, m);
  for (member *m = first; m < end; m++)
    if (is_first_on_its_queue(m) && !m->has_thread) work(m);
  for (member *m = first + 1; m < end; m++) {
    if (m->has_thread) pthread_join(m->thread, NULL);
    adopt(device_of(first)->err, device_of(m)->err);
  }
  return device_of(first)->err->status;
}

static void measure_speeds(pl_fft_team *team) {
  const pl_fft *plan = team->members->plan;
  pl_pool pool = {.device = plan->queue->device};
  member *end = team->members + team->count;
  for (member *m = team->members; m < end; m++) {
    m->count = pl_min(pl_ceil_div(plan->batch, team->count),
                      pl_ceil_div(SAMPLE_BYTES, plan->bytes[PL_FFT_INVERSE]));
    m->in = pl_alloc(&pool, PL_HOST, m->count, plan->bytes[PL_FFT_FORWARD]);
    m->out = pl_alloc(&pool, PL_HOST, m->count, plan->bytes[PL_FFT_INVERSE]);
  }
  for (size_t i = 0; i < TIMINGS && !pool.device->err->status && !run_job(team, PL_FFT_FORWARD);
       i++)
    for (member *m = team->members; m < end; m++)
      m->speed = fmax(m->speed, (double)m->count / (m->seconds + 1e-9));
  pl_pool_release(&pool);
}

/* Each gets its proportion rounded down. The rest go one by one to whoever would end first. */
static void share_out(pl_fft_team *team, size_t batch) {
  member *end = team->members + team->count;
  double total = 0;
  for (member *m = team->members; m < end; m++) total += m->speed;
  size_t left = batch;
  for (member *m = team->members; m < end; left -= m++->share)
    m->share = pl_min(left, (size_t)((double)batch * m->speed / total));
  for (; left; left--) {
    member *best = team->members;
    for (member *m = best; m < end; m++)
      if ((double)(m->share + 1) / m->speed < (double)(best->share + 1) / best->speed) best = m;
    best->share++;
  }
}

pl_status pl_fft_team_create(pl_fft_team **out, pl_queue *const *queues, size_t count,
                             const pl_fft_spec *spec) {
  *out = NULL;
  if (!count) return PL_BAD_INPUT;
  pl_error *err = pl_queue_begin(queues[0])->err;
  pl_fft_team *team = calloc(1, sizeof *team + count * sizeof *team->members);
  if (!team) return pl_fail(err, PL_FAILED, "out of memory");
  for (; team->count < count && !err->status; team->count++) {
    team->members[team->count].team = team;
    pl_fft_create(&team->members[team->count].plan, queues[team->count], spec);
    adopt(err, queues[team->count]->device->err);
  }
  if (!err->status) measure_speeds(team);
  if (err->status) {
    pl_fft_team_free(team);
    return err->status;
  }
  share_out(team, spec->batch);
  *out = team;
  return PL_OK;
}

void pl_fft_team_free(pl_fft_team *team) {
  for (size_t i = 0; team && i < team->count; i++) pl_fft_free(team->members[i].plan);
  free(team);
}

double pl_fft_team_speed(const pl_fft_team *team, size_t index) {
  return index < team->count ? team->members[index].speed : 0;
}

size_t pl_fft_team_share(const pl_fft_team *team, size_t index) {
  return index < team->count ? team->members[index].share : 0;
}

static pl_status call(pl_fft_team *team, pl_fft_direction direction, char *out, const char *in) {
  const pl_fft *plan = team->members->plan;
  pl_status status = pl_fft_check_arrays(plan, direction, out, in);
  if (status) return status;
  for (member *m = team->members; m < team->members + team->count; m++) {
    m->out = out, m->in = in, m->count = m->share;
    out += m->share * plan->bytes[!direction];
    in += m->share * plan->bytes[direction];
  }
  return run_job(team, direction);
}

pl_status pl_fft_team_forward_host(pl_fft_team *team, void *spectrum, const void *signal) {
  return call(team, PL_FFT_FORWARD, spectrum, signal);
}

pl_status pl_fft_team_inverse_host(pl_fft_team *team, void *signal, const void *spectrum) {
  return call(team, PL_FFT_INVERSE, signal, spectrum);
}
