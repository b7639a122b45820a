#include <math.h>

#include "base/output.h"
#include "examples/micromag/plot.h"
#include "examples/micromag/problem.h"

static const double MOST_STEPS = 1e15;

/* The fewest pieces of at most that length, forgiving the rounding of decimal times. */
static double pieces(double whole, double piece) {
  return whole > 0 ? ceil(whole / piece * (1 - 1e-12)) : 0;
}

static double choose_step(example *e, const problem *p, const magnet *s) {
  double safe = magnet_safe_step(s), step = p->step > 0 ? p->step : safe;
  if (p->seconds > MOST_STEPS * step)
    pl_fail(&e->err, PL_BAD_INPUT, "that needs more than %g steps of %g s", MOST_STEPS, step);
  if (!e->err.status && fmin(step, fmin(p->every, p->seconds)) > 2 * safe)
    fprintf(stderr, "micromag: warning: steps far above %.3g s let short spin waves grow\n", safe);
  return step;
}

static void follow(example *e, const problem *p, magnet *s, FILE *table, sample *samples,
                   size_t count) {
  double step = choose_step(e, p, s), now = 0;
  for (size_t k = 0; k < count && !e->err.status && !ferror(table); k++) {
    double next = k + 1 < count ? (double)k * p->every : p->seconds,
           steps = pieces(next - now, step);
    for (uint64_t i = 0; i < (uint64_t)steps && !e->err.status; i++)
      magnet_step(s, (next - now) / steps);
    sample *at = &samples[k];
    *at = magnet_observe(s);
    at->seconds = now = next;
    if (e->err.status) return;
    if (!k) fputs("# t (s)\tmx\tmy\tmz\tenergy (J)\n", table);
    fprintf(table, "%.9g\t%.12g\t%.12g\t%.12g\t%.12g\n", now, at->mean.x, at->mean.y, at->mean.z,
            at->joules);
    fflush(table);
  }
}

static void open_magnet(example *e, magnet *s, pl_pool *pool, const problem *p) {
  double state_bytes = 4 * sizeof(vector) * (double)cell_count(&p->mesh) / (p->mesh.single ? 2 : 1);
  example_require_memory(e, demag_host_bytes(&p->mesh), demag_device_bytes(&p->mesh) + state_bytes);
  magnet_open(s, pool, p->mesh, p->material, p->initial);
}

static void run(example *e) {
  problem p = problem_read(e);
  if (e->err.status) return;
  size_t count = 1 + (size_t)pieces(p.seconds, p.every);
  sample *samples = pl_alloc(&e->pool, PL_HOST, count, sizeof *samples);
  magnet s;
  open_magnet(e, &s, &e->pool, &p);
  if (p.relax) magnet_relax(&s);
  s.tesla = p.tesla;
  pl_output out;
  if (!pl_output_open(&out, p.table, &e->err)) follow(e, &p, &s, out.stream, samples, count);
  if (!pl_output_close(&out, &e->err) && p.plot) {
    if (!pl_output_open(&out, p.plot, &e->err)) plot_samples(out.stream, samples, count);
    pl_output_close(&out, &e->err);
  }
  magnet_close(&s);
}

static void take_step(void *s) { magnet_step(s, magnet_safe_step(s)); }

/* Both take one step, in which the device must change the energy and m as the CPU does. */
static void bench_mesh(example *e, problem p) {
  pl_pool pools[] = {{.device = &e->device}, {.device = &e->host}};
  magnet s[2];
  sample change[2];
  double once = 0, evaluations = 2 * (double)cell_count(&p.mesh);
  for (size_t i = 0; i < 2; i++) {
    open_magnet(e, &s[i], &pools[i], &p);
    s[i].tesla = vector_of(0, 0.3, 0.1);
    sample before = magnet_observe(&s[i]);
    once = pl_time_once(s[i].device, take_step, &s[i]);
    change[i] = magnet_observe(&s[i]);
    change[i].mean = minus(change[i].mean, before.mean);
  }
  vector gap = minus(change[0].mean, change[1].mean);
  if (!(dot(gap, gap) <= 1e-6 * dot(change[1].mean, change[1].mean) &&
        fabs(change[0].joules / change[1].joules - 1) < 1e-5))
    pl_fail(&e->err, PL_WRONG, "the results differ");
  double seconds = pl_time(s->device, take_step, s);
  if (!e->err.status)
    printf("%5u x %4u x %3u %9s %12.3f %15.3g %12.1f\n", p.mesh.cells[0], p.mesh.cells[1],
           p.mesh.cells[2], p.mesh.single ? "single" : "double", 1e3 * seconds,
           evaluations / seconds, 1e3 * once);
  for (size_t i = 0; i < 2; i++) magnet_close(&s[i]), pl_pool_release(&pools[i]);
}

static void bench(example *e) {
  static const mesh meshes[] = {{{128, 32, 1}, .single = false},
                                {{2048, 2048, 1}, .single = true},
                                {{2048, 2048, 1}, .single = false},
                                {{128, 128, 128}, .single = true}};
  problem p = problem_read(e);
  printf("%18s %9s %12s %15s %12s\n", "cells", "precision", "step, ms", "evaluations/s", "CPU, ms");
  for (size_t i = 0; i < (e->device.is_gpu ? PL_LENGTH(meshes) : 1) && !e->err.status; i++) {
    memcpy(p.mesh.cells, meshes[i].cells, sizeof p.mesh.cells);
    p.mesh.single = meshes[i].single;
    bench_mesh(e, p);
  }
}

int main(int argc, char **argv) {
  return example_main(&(example_program){"micromag", problem_help, problem_options, 0, run, bench},
                      argc, argv);
}
