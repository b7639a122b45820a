/* All shortest distances of a graph, by Floyd and Warshall's method on tiles.
 *
 * Round k closes the diagonal tile k, then relaxes the rest of its row and column through it, and
 * then all other tiles through those. A missing edge has a weight of `far`, more than twice that of
 * any path; sums stop at −far, so that negative cycles cannot make them wrap. */
#ifndef PL_EXAMPLES_DISTANCES_H
#define PL_EXAMPLES_DISTANCES_H

#include "examples/common/example.h"

#define NO_EDGE INT64_MAX
#define FAR_32 ((INT32_C(1) << 30) - 1)
#define FAR_64 ((INT64_C(1) << 62) - 1)

enum { TILE = 64, TILE_ENTRIES = TILE * TILE };

typedef struct {
  size_t vertices;
  int64_t *weight; /* row by row, on the host: from the row's vertex to the column's */
} graph;

/* A square of `side` tiles, each of them whole in memory. */
typedef struct {
  void *entries;
  size_t side;
  bool wide; /* 64 bits, not 32 */
} distances;

static inline size_t distances_bytes(distances d) {
  return d.side * d.side * TILE_ENTRIES * (d.wide ? 8 : 4);
}

/* The edges alone, on the host, in the narrower type that is safe. PL_BAD_INPUT if neither is. */
distances distances_start(pl_pool *pool, graph g);

/* Queues the rounds, on entries in the device's memory. */
void distances_close(pl_device *device, distances d);
void distances_close_gpu(pl_device *device, distances d);

/* On the host. NO_EDGE if there is no path. If a vertex has a negative one to itself, there is a
 * negative cycle, and the others mean nothing. */
int64_t distance(distances d, size_t from, size_t to);

#endif
