/* A model of what an iteration costs, good enough to choose between ways of running it. */
#ifndef PL_LANCZOS_COST_H
#define PL_LANCZOS_COST_H

#include <stdint.h>

#include "base/device.h"

typedef struct {
  size_t equations, unknowns;
  uint64_t nonzeros, dense; /* entries of A, and of S */
  size_t words;             /* in an element */
} pl_size;

/* k groups of s ranks, and a block whose width is a multiple of k. */
typedef struct {
  size_t k, s, width;
} pl_shape;

/* What one rank does in a second. */
typedef struct {
  double gathered;     /* bytes of sources, in a sparse product */
  double least_gather; /* not a rate: fewer bytes than this for an entry take as long */
  double streamed;     /* bytes of blocks, in passes over them */
  double products;     /* of words, in dense products */
  double fixed;        /* not a rate: the seconds of an iteration that has no work */
} pl_rates;

/* Those of an H100, or of recent server cores. */
pl_rates pl_rates_typical(const pl_device *device);

double pl_cost_iteration(pl_size size, pl_shape shape, pl_rates rates);

/* The narrowest block that is about as fast as any, with at least `least` columns. */
size_t pl_cost_width(pl_size size, pl_shape shape, pl_rates rates, size_t least);

#endif
