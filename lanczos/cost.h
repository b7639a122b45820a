/* A model of what a run costs in time, traffic and memory. docs/clusters.md describes it. */
#ifndef PL_LANCZOS_COST_H
#define PL_LANCZOS_COST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PL_MOST_PARTS = 2 };

typedef struct {
  size_t equations, unknowns;
  uint64_t nonzeros, dense; /* entries of A, and of S */
  size_t words;             /* in an element */
  size_t solutions;         /* columns of X */
} pl_size;

/* k groups of s ranks, and a block whose width is a multiple of k. */
typedef struct {
  size_t k, s, width;
} pl_shape;

/* What one rank has to work with. Rates are for a second. */
typedef struct {
  bool gpu, staged;
  double gathered;           /* bytes of sources, in a sparse product */
  double least_gather;       /* fewer bytes than this for an entry take as long */
  double cache;              /* more bytes of sources than this are slower */
  double streamed;           /* bytes of blocks, in passes over them */
  double products;           /* of words, in dense products */
  double fixed;              /* the seconds of an iteration that has no work */
  double line_terms;         /* finishing a line of a product takes as long as this many entries */
  double bandwidth, latency; /* of the network */
  double device_bytes, host_bytes;
  double mpi_bytes; /* that its buffers take on the host, once exchanges have begun */
  /* Measured times over those that the rates give. */
  double sparse_factor, dense_factor, exchange_factor;
} pl_rates;

/* Those of an H100 or of recent server cores, with 10 GB/s and 5 µs between ranks, and any amount
 * of memory. */
pl_rates pl_rates_typical(bool gpu, int threads);

/* For one rank. */
typedef struct {
  double sparse, dense, exchange;  /* seconds of an iteration; the last, where not hidden */
  double sent_bytes;               /* in an iteration */
  double device_bytes, host_bytes; /* at their peaks */
} pl_cost;

pl_cost pl_cost_of(pl_size size, pl_shape shape, pl_rates rates);

static inline double pl_cost_seconds(pl_cost c) { return c.sparse + c.dense + c.exchange; }

/* False only if it clearly does not. */
bool pl_cost_fits(pl_cost cost, pl_rates rates);

double pl_cost_checkpoint_bytes(pl_size size, size_t width);

/* Into how many parts a block's columns are cut, so that exchanges overlap products. */
size_t pl_cost_parts(pl_shape shape, size_t words, bool gpu);

/* Whether S is better multiplied by the dense kernels than within the sparse product. */
bool pl_cost_dense_apart(pl_size size, size_t strips, bool gpu);

/* The fastest shape on that many ranks that fits in memory, or else the one that is nearest to
 * fitting. It has the k and the width of `fixed` unless those are 0, and the width is `least` or
 * more. */
pl_shape pl_cost_choose(pl_size size, pl_rates rates, size_t ranks, pl_shape fixed, size_t least);

#endif
