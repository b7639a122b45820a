/* The magnetostatic field −N ∗ m, as a product of spectra. Padding each axis to twice its length
 * keeps the convolution from wrapping round. */
#ifndef PL_EXAMPLES_DEMAG_H
#define PL_EXAMPLES_DEMAG_H

#include "examples/micromag/cells.h"
#include "primitives/queue.h"

typedef struct {
  uint32_t cells[3]; /* along x, y and z; at most MOST_CELLS in all */
  bool single;
  double side[3]; /* of a cell */
} mesh;

enum { MOST_CELLS = 1 << 26 };

static inline size_t cell_count(const mesh *g) {
  return (size_t)g->cells[0] * g->cells[1] * g->cells[2];
}

typedef struct {
  pl_queue queue;
  struct pl_fft *plan;
  product product;
} demag;

/* About the most that is held at a time, on the host and on the device. */
double demag_host_bytes(const mesh *g);
double demag_device_bytes(const mesh *g);

/* `d` must stay where it is. Close it whether or not this fails, and then release the pool. */
void demag_open(demag *d, pl_pool *pool, const mesh *g);
void demag_close(demag *d);

/* Queues the work, on three planes each. */
void demag_field(demag *d, void *h, const void *m);

#endif
