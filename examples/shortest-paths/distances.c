#include "examples/shortest-paths/distances.h"

#include <stdlib.h>

static size_t place(distances d, size_t from, size_t to) {
  return (from / TILE * d.side + to / TILE) * TILE_ENTRIES + from % TILE * TILE + to % TILE;
}

int64_t distance(distances d, size_t from, size_t to) {
  size_t at = place(d, from, to);
  int64_t found = d.wide ? ((const int64_t *)d.entries)[at] : ((const int32_t *)d.entries)[at];
  return found > (d.wide ? FAR_64 : FAR_32) / 2 ? NO_EDGE : found;
}

/* A path leaves each vertex at most once. Stops counting past FAR_64. */
static uint64_t bound_paths(graph g) {
  uint64_t bound = 0;
  for (size_t i = 0; i < g.vertices && bound <= FAR_64; i++) {
    uint64_t most = 0;
    for (const int64_t *w = g.weight + i * g.vertices; w < g.weight + (i + 1) * g.vertices; w++)
      if (*w != NO_EDGE) most = pl_max(most, (uint64_t)llabs(*w));
    bound += most;
  }
  return bound;
}

distances distances_start(pl_pool *pool, graph g) {
  uint64_t bound = bound_paths(g);
  if (bound > FAR_64 / 2)
    pl_fail(pool->device->err, PL_BAD_INPUT,
            "overflow: the vertices' heaviest edges add up to 2^61 or more");
  distances d = {.side = pl_ceil_div(g.vertices, TILE), .wide = bound > FAR_32 / 2};
  d.entries = pl_alloc(pool, PL_HOST, distances_bytes(d), 1);
  size_t n = g.vertices, padded = d.entries ? d.side * TILE : 0;
#pragma omp parallel for num_threads(pool->device->threads)
  for (size_t i = 0; i < padded; i++)
    for (size_t j = 0; j < padded; j++) {
      int64_t w = i < n && j < n ? g.weight[i * n + j] : NO_EDGE;
      if (i == j && w > 0) w = 0;
      if (d.wide)
        ((int64_t *)d.entries)[place(d, i, j)] = w == NO_EDGE ? FAR_64 : w;
      else
        ((int32_t *)d.entries)[place(d, i, j)] = w == NO_EDGE ? FAR_32 : (int32_t)w;
    }
  return d;
}

/* c = min(c, a + b), through each vertex of the tile in turn, so the tiles may be the same. */
EXAMPLE_VECTORISED static void relax_32(int32_t *c, const int32_t *a, const int32_t *b) {
  for (size_t k = 0; k < TILE; k++)
    for (size_t i = 0; i < TILE; i++) {
      int32_t first = a[i * TILE + k];
#pragma omp simd
      for (size_t j = 0; j < TILE; j++) {
        int32_t sum = first + b[k * TILE + j], best = sum < c[i * TILE + j] ? sum : c[i * TILE + j];
        c[i * TILE + j] = best < -FAR_32 ? -FAR_32 : best;
      }
    }
}

EXAMPLE_VECTORISED static void relax_64(int64_t *c, const int64_t *a, const int64_t *b) {
  for (size_t k = 0; k < TILE; k++)
    for (size_t i = 0; i < TILE; i++) {
      int64_t first = a[i * TILE + k];
#pragma omp simd
      for (size_t j = 0; j < TILE; j++) {
        int64_t sum = first + b[k * TILE + j], best = sum < c[i * TILE + j] ? sum : c[i * TILE + j];
        c[i * TILE + j] = best < -FAR_64 ? -FAR_64 : best;
      }
    }
}

static void *tile(distances d, size_t i, size_t j) {
  return (char *)d.entries + place(d, i * TILE, j * TILE) * (d.wide ? 8 : 4);
}

static void relax(distances d, size_t i, size_t j, size_t k) {
  if (d.wide)
    relax_64(tile(d, i, j), tile(d, i, k), tile(d, k, j));
  else
    relax_32(tile(d, i, j), tile(d, i, k), tile(d, k, j));
}

static void distances_close_cpu(pl_device *device, distances d) {
  for (size_t k = 0; k < d.side; k++) {
    relax(d, k, k, k);
#pragma omp parallel for num_threads(device->threads)
    for (size_t i = 0; i < d.side; i++)
      if (i != k) relax(d, i, k, k), relax(d, k, i, k);
#pragma omp parallel for num_threads(device->threads) collapse(2)
    for (size_t i = 0; i < d.side; i++)
      for (size_t j = 0; j < d.side; j++)
        if (i != k && j != k) relax(d, i, j, k);
  }
}

void distances_close(pl_device *device, distances d) {
  if (!device->err->status)
    EXAMPLE_PICK(device, distances_close_cpu, distances_close_gpu)(device, d);
}
