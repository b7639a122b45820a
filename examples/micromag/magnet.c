#include "examples/micromag/magnet.h"

#include <math.h>

#include "examples/micromag/sweeps.h"

static const double MU0 = 4e-7 * M_PI;

enum { MOST_DESCENTS = 200000 };

void magnet_open(magnet *s, pl_pool *pool, mesh g, material of, vector direction) {
  *s = (magnet){pool->device, g, of, .planes = {cell_count(&g), g.single}};
  demag_open(&s->demag, pool, &g);
  pl_pool scratch = {.device = pool->device};
  size_t bytes = 3 * s->planes.count * number_bytes(s->planes);
  void *uniform = pl_alloc(&scratch, PL_HOST, bytes, 1);
  for (size_t i = 0; uniform && i < s->planes.count; i++)
    set_vector(s->planes, uniform, i, direction);
  s->m = pl_upload(pool, uniform, bytes, 1);
  s->h = pl_alloc(pool, PL_DEVICE, bytes, 1);
  s->spare = pl_alloc(pool, PL_DEVICE, bytes, 1);
  pl_pool_release(&scratch);
}

void magnet_close(magnet *s) { demag_close(&s->demag); }

static double coupling(const magnet *s, size_t axis) {
  return 2 * s->material.exchange / (MU0 * pow(s->material.ms * s->mesh.side[axis], 2));
}

static vector applied(const magnet *s) { return scaled(1 / (MU0 * s->material.ms), s->tesla); }

/* Queues the magnetostatic field of the state `m`. */
static forces forces_at(magnet *s, const void *m) {
  forces f = {s->planes, .applied = applied(s), .m = m, .demag = s->h};
  for (size_t a = 0; a < 3; a++) f.cells[a] = s->mesh.cells[a], f.coupling[a] = coupling(s, a);
  demag_field(&s->demag, s->h, m);
  return f;
}

/* A bound on the frequency of spin waves. */
static double stiffness(const magnet *s) {
  double sum = 1 + sqrt(dot(applied(s), applied(s)));
  for (size_t a = 0; a < 3; a++) sum += s->mesh.cells[a] > 1 ? 4 * coupling(s, a) : 0;
  return sum;
}

static double time_unit(const material *of) {
  return (1 + of->alpha * of->alpha) / (of->gamma * MU0 * of->ms);
}

/* A step that turns a wave by θ adds θ⁴/8 to its amplitude, and damping takes α·θ. */
double magnet_safe_step(const magnet *s) {
  double alpha = s->material.alpha, theta = fmin(fmax(cbrt(4 * alpha), 0.05), 0.3);
  return theta / (stiffness(s) * hypot(1, alpha)) * time_unit(&s->material);
}

/* The predictor is the same rotation, for half a step in the field at its start. */
void magnet_step(magnet *s, double seconds) {
  double tau = seconds / time_unit(&s->material);
  turn_all(s->device, (turn){forces_at(s, s->m), tau / 2, 1, s->material.alpha, s->m, s->spare});
  turn_all(s->device, (turn){forces_at(s, s->spare), tau, 1, s->material.alpha, s->m, s->m});
}

/* Barzilai and Borwein's step, from how the last one changed the torques; the largest allowed where
 * the energy curves down. */
static double next_descent(double tau, totals before, totals now) {
  const double most_radians = 0.1;
  double along = before.torque_squared - now.torque_overlap;
  double change = along + now.torque_squared - now.torque_overlap;
  return fmin(along > 0 && change > 0 ? tau * along / change : INFINITY,
              most_radians / sqrt(now.largest_torque_squared));
}

/* Steepest descent, until the torques are a few times those that the rounding of m causes. */
void magnet_relax(magnet *s) {
  double enough = stiffness(s) * (s->mesh.single ? 2e-7 : 1e-10), tau = 1 / stiffness(s);
  pl_pool scratch = {.device = s->device};
  void *torques = pl_alloc(&scratch, PL_DEVICE, 3 * s->planes.count, number_bytes(s->planes));
  totals before = {0};
  for (size_t k = 0; !s->device->err->status; k++) {
    forces f = forces_at(s, s->m);
    totals now = survey_all(s->device, f, torques);
    if (now.largest_torque_squared <= enough * enough) break;
    if (k == MOST_DESCENTS)
      pl_fail(s->device->err, PL_FAILED, "the magnet has not relaxed after %d steps",
              MOST_DESCENTS);
    if (k) tau = next_descent(tau, before, now);
    void *next = s->spare;
    turn_all(s->device, (turn){f, tau, 0, 1, s->m, next});
    s->spare = s->m, s->m = next, before = now;
  }
  pl_pool_release(&scratch);
}

sample magnet_observe(magnet *s) {
  totals sum = survey_all(s->device, forces_at(s, s->m), s->spare);
  double volume = s->mesh.side[0] * s->mesh.side[1] * s->mesh.side[2];
  return (sample){0, scaled(1 / (double)s->planes.count, sum.m),
                  sum.energy * MU0 * s->material.ms * s->material.ms * volume};
}
