/* The constants were fitted to the runs of docs/performance.md. */
#include "lanczos/cost.h"

#include <math.h>

#include "base/cpu.h"
#include "base/util.h"
#include "planczos/planczos.h"

enum {
  TILE_BYTES = 128,     /* of a source, that a product takes at a time */
  SPARSE_PASSES = 6,    /* over its output, for the sums of a product */
  DENSE_PASSES = 11,    /* over a block, in the rest of an iteration */
  DENSE_PRODUCTS = 3,   /* times width², for each row: two half Gram matrices and an update */
  ALGEBRA_PRODUCTS = 7, /* times width³, in the plan of a step */
};

static const double ALGEBRA_RATE = 0.7e9; /* products of words in a second, on small matrices */
static const double STAGING_RATE = 25e9;  /* bytes in a second, between the host and a GPU */
static const double SLOWEST_GATHER = 3.5; /* when nearly all miss the cache */
static const double BUFFER_BYTES = 6e5;   /* of the readers and the allocator */
static const double SMALL_PRODUCT_BYTES = 6e8; /* gathered; below this a GPU cuts most rows up */
static const double MEMORY_ERROR = 0.1;
static const double LEAST_GAIN = 1.04; /* for a shape that needs more memory */

pl_rates pl_rates_typical(bool gpu, int threads) {
  pl_rates r = {.gpu = gpu,
                .staged = gpu,
                .sparse_factor = 1,
                .dense_factor = 1,
                .exchange_factor = 1,
                .bandwidth = 10e9,
                .latency = 5e-6,
                .device_bytes = INFINITY,
                .host_bytes = INFINITY};
  if (gpu) {
    r.gathered = 11e12, r.least_gather = 64, r.cache = 128e6;
    r.streamed = 2.2e12, r.products = 5.5e12, r.fixed = 70e-6;
  } else {
    r.gathered = 30e9 * threads, r.least_gather = 72, r.cache = 2e6, r.line_terms = 40;
    r.streamed = 10e9 * threads, r.products = (pl_cpu_features().ifma ? 3.5e9 : 0.8e9) * threads;
    r.fixed = 2e-6 * (4 + threads);
  }
  return r;
}

size_t pl_cost_parts(pl_shape shape, size_t words, bool gpu) {
  size_t cols = shape.width / shape.k, least = gpu ? TILE_BYTES / 2 : TILE_BYTES;
  bool free_to_cut =
      cols % PL_MOST_PARTS == 0 && cols / PL_MOST_PARTS * words * sizeof(uint64_t) >= least;
  return shape.k * shape.s > 1 && free_to_cut ? PL_MOST_PARTS : 1;
}

/* On a GPU, tensor cores gain only on long elements, and must pay for more launches. */
bool pl_cost_dense_apart(pl_size size, size_t strips, bool gpu) {
  return !gpu || (size.words >= 8 && size.dense / strips >= 250000);
}

/* One rank's part of the problem. */
typedef struct {
  double k, s, width, parts, solutions;
  double element;                   /* bytes */
  double cols, tile;                /* of a product, and of one pass of it over the matrix */
  double n, share, equations, rows; /* unknowns and a share of them; equations and a strip's */
  double nonzeros, dense;           /* in the strip */
  double dense_index;               /* the bytes that say where a dense entry lies */
} portion;

static portion portion_of(pl_size size, pl_shape shape, bool gpu) {
  portion p = {(double)shape.k,
               (double)shape.s,
               (double)shape.width,
               (double)pl_cost_parts(shape, size.words, gpu),
               (double)size.solutions,
               .element = (double)(size.words * sizeof(uint64_t)),
               .n = (double)size.unknowns,
               .equations = (double)size.equations};
  p.cols = p.width / p.k / p.parts;
  p.tile = fmin(p.cols, floor(TILE_BYTES / p.element));
  p.share = p.n / (p.k * p.s), p.rows = p.equations / p.s;
  p.nonzeros = (double)size.nonzeros / p.s, p.dense = (double)size.dense / p.s;
  p.dense_index = pl_cost_dense_apart(size, shape.s, gpu) ? 0 : 24;
  return p;
}

/* Each doubling of the sources beyond the cache adds half of the time within it. */
static double gather_seconds(portion p, double lines, double sources, pl_rates r) {
  double tile = p.tile * p.element, rest = fmod(p.cols, p.tile) * p.element;
  double bytes = floor(p.cols / p.tile) * fmax(tile, r.least_gather) +
                 (rest > 0 ? fmax(rest, r.least_gather) : 0);
  double slowdown = fmin(1 + log2(fmax(sources * tile / r.cache, 1)) / 2, SLOWEST_GATHER);
  return p.parts * (p.nonzeros * slowdown + lines * r.line_terms) * bytes / r.gathered;
}

static double product_seconds(portion p, double products, pl_rates r) {
  return products * p.element * p.element / 64 / r.products;
}

static double sparse_seconds(portion p, pl_rates r) {
  double cols = p.width / p.k;
  return gather_seconds(p, p.rows, p.n, r) + gather_seconds(p, p.n, p.rows, r) +
         SPARSE_PASSES * (p.rows + p.n) * cols * p.element / r.streamed +
         product_seconds(p, 2 * p.dense * cols, r);
}

/* A GPU takes over the wide ones, and is then bound by the latency of its LU's steps. */
static double algebra_seconds(portion p, bool gpu) {
  double words = p.element / sizeof(uint64_t);
  double on_host = ALGEBRA_PRODUCTS * pow(p.width, 3) * words * words / ALGEBRA_RATE;
  return gpu ? fmin(on_host, 200e-6 + 2.2e-6 * p.width * words) : on_host;
}

/* With strips, their products are added up too. */
static double dense_seconds(portion p, pl_rates r) {
  double block = p.share * p.width;
  return r.fixed + algebra_seconds(p, r.gpu) +
         (DENSE_PASSES + p.s - 1) * block * p.element / r.streamed +
         product_seconds(p, block * (DENSE_PRODUCTS * p.width + p.solutions), r);
}

static double sent_bytes(portion p) {
  return 2 * p.share * p.width * p.element * ((p.k - 1) / p.k + p.s - 1);
}

/* With two parts, a GPU's products hide up to half of the messages. */
static double exchange_seconds(portion p, pl_rates r, double sparse) {
  if (p.k * p.s == 1) return 0;
  double wire = sent_bytes(p) / r.bandwidth, whole = p.n * p.width / p.k * p.element;
  double hidden = r.gpu && p.parts > 1 ? fmin(wire / 2, sparse) : 0;
  double staged = r.staged ? whole * (p.s > 1 ? 3 + (p.k > 1 ? 3 : 1) / p.s : 4) : 0;
  double rounds = 2 * p.parts * ((p.k > 1) + (p.s > 1)) + 2 * log2(p.k * p.s);
  double copied = r.gpu ? 0 : 4 * sent_bytes(p) / r.streamed; /* into MPI's buffers, and out */
  return wire - hidden + staged / STAGING_RATE + copied + rounds * r.latency;
}

/* Both directions' entries and indices; on a GPU also the sums of the pieces. */
static double layout_bytes(portion p, bool gpu) {
  double dense = p.dense * (p.element + p.dense_index);
  if (!gpu) return 8.8 * p.nonzeros + 32 * (p.rows + p.n) + dense;
  double bands = ceil(p.n * p.tile * p.element / 25e6);
  double pieces = 8 * bands < p.nonzeros / fmax(p.rows, 1)
                      ? fmin((bands + 1) * p.rows, p.nonzeros / 25)
                      : 3 * p.rows;
  double sums = 1.25 * fmax(pieces, p.n) * p.tile * p.element,
         upload = 12 * fmin(p.nonzeros, 1 << 22);
  bool short_pieces = p.nonzeros * p.tile * p.element < SMALL_PRODUCT_BYTES;
  double tallies = short_pieces ? 320 * fmin(p.rows, p.nonzeros / 64) : 0;
  return 7 * p.nonzeros + 8 * (p.rows + p.n) + dense + tallies + fmax(sums, upload);
}

static void add_memory(pl_cost *cost, portion p, pl_rates r) {
  double block = p.share * p.width * p.element, x = p.share * p.solutions * p.element;
  double exchange = p.k * p.s > 1 ? block * (p.s + (p.s > 1 ? p.s : 0) + (p.k > 1)) : 0;
  double always =
      layout_bytes(p, r.gpu) + 4 * (p.n + p.rows) + p.rows * p.cols * p.element + exchange;
  double window = 4 * block + 2 * x;

  /* The host loads the strip; then holds the first block, R, X and the good state; then the answer.
   */
  double loading =
      1.06 * 12 * p.nonzeros + (p.element + p.dense_index) * p.dense + 8 * (p.rows + p.n);
  double iterating = 4 * block + 5 * x;
  double answering = 2 * block + 4 * x + (2 * p.n + p.equations) * p.solutions * p.element + 3 * x;
  if (r.gpu) {
    cost->device_bytes = always + window;
    cost->host_bytes =
        fmax(loading, (r.staged ? exchange : 0) + r.mpi_bytes + fmax(iterating, answering));
  } else {
    cost->host_bytes = fmax(layout_bytes(p, false) + loading,
                            always + r.mpi_bytes + fmax(window + iterating, answering));
  }
  cost->host_bytes += BUFFER_BYTES;
}

pl_cost pl_cost_of(pl_size size, pl_shape shape, pl_rates rates) {
  portion p = portion_of(size, shape, rates.gpu);
  pl_cost cost = {.sparse = rates.sparse_factor * sparse_seconds(p, rates),
                  .dense = rates.dense_factor * dense_seconds(p, rates),
                  .sent_bytes = sent_bytes(p)};
  cost.exchange = rates.exchange_factor * exchange_seconds(p, rates, cost.sparse);
  add_memory(&cost, p, rates);
  return cost;
}

static double fullness(pl_cost cost, pl_rates rates) {
  return fmax(cost.device_bytes / rates.device_bytes, cost.host_bytes / rates.host_bytes);
}

bool pl_cost_fits(pl_cost cost, pl_rates rates) { return fullness(cost, rates) < 1 + MEMORY_ERROR; }

double pl_cost_checkpoint_bytes(pl_size size, size_t width) {
  return (double)size.unknowns *
         (double)((2 * width + size.solutions) * size.words * sizeof(uint64_t));
}

static bool is_better(pl_size size, pl_rates rates, pl_shape a, pl_shape b) {
  pl_cost x = pl_cost_of(size, a, rates), y = pl_cost_of(size, b, rates);
  if (fmax(fullness(x, rates), fullness(y, rates)) > 1 - MEMORY_ERROR)
    return fullness(x, rates) < fullness(y, rates);
  return LEAST_GAIN * pl_cost_seconds(x) / (double)a.width < pl_cost_seconds(y) / (double)b.width;
}

static size_t choose_width(pl_size size, pl_rates rates, pl_shape shape, size_t least) {
  shape.width = shape.k * pl_clamp(pl_ceil_div(least, shape.k), 1, PL_MAX_BLOCK / shape.k);
  for (pl_shape wider = shape; (wider.width *= 2) <= PL_MAX_BLOCK;)
    if (is_better(size, rates, wider, shape)) shape = wider;
  return shape.width;
}

pl_shape pl_cost_choose(pl_size size, pl_rates rates, size_t ranks, pl_shape fixed, size_t least) {
  pl_shape best = {0};
  for (size_t k = 1; k <= pl_min(ranks, PL_MAX_BLOCK); k++) {
    if (ranks % k || fixed.width % k || (fixed.k && k != fixed.k)) continue;
    pl_shape shape = {k, ranks / k, fixed.width};
    if (!shape.width) shape.width = choose_width(size, rates, shape, least);
    if (!best.k || is_better(size, rates, shape, best)) best = shape;
  }
  return best;
}
