/* A magnet in SI units, and its motion. */
#ifndef PL_EXAMPLES_MAGNET_H
#define PL_EXAMPLES_MAGNET_H

#include "examples/micromag/demag.h"

typedef struct {
  double ms;       /* A/m */
  double exchange; /* J/m */
  double alpha;
  double gamma; /* rad/(T·s) */
} material;

typedef struct {
  pl_device *device;
  mesh mesh; /* in metres */
  material material;
  vector tesla; /* the applied field, which may be changed */
  demag demag;
  planes planes;
  void *m, *h, *spare; /* on the device: the state, its magnetostatic field, and working space */
} magnet;

typedef struct {
  double seconds;
  vector mean;
  double joules;
} sample;

/* Magnetised along a unit vector, in no field. Opened and closed as a demag is. */
void magnet_open(magnet *s, pl_pool *pool, mesh g, material of, vector direction);
void magnet_close(magnet *s);

/* Descends to a minimum of the energy. */
void magnet_relax(magnet *s);

/* A time step at which the fastest spin wave is damped, or without damping hardly grows. */
double magnet_safe_step(const magnet *s);

/* Queues a step, which evaluates the field twice. */
void magnet_step(magnet *s, double seconds);

/* Leaves the time at 0. */
sample magnet_observe(magnet *s);

#endif
