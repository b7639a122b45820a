/* The CPU's product: compressed rows for each direction, summed a line at a time. */
#include "sparse/product.h"

#include <string.h>

#include "base/util.h"
#include "field/vector.h"
#include "sparse/large.h"
#include "sparse/terms.h"

enum {
  LINE_COST = 64, /* finishing a line takes as long as this many terms */
  CHUNKS_PER_THREAD = 8
};

typedef struct {
  size_t lines;
  uint64_t *start;
  pl_term *terms; /* followed by PL_TERMS_AHEAD zeros */
  pl_large large;
} side;

typedef struct {
  side sides[PL_DIRECTIONS];
  const pl_word *values;
  size_t tile_cols;
  pl_terms_fn *sum_terms;
} layout;

/* One product in progress. */
typedef struct {
  const pl_field *f;
  const layout *layout;
  const side *side;
  pl_block out, in;
  const uint32_t *diagonal;
} job;

static void sort_terms(side *s, const pl_strip *strip, bool forward) {
  const pl_entry *e = strip->small.items;
  for (size_t k = 0; k < strip->small.count; k++) s->start[forward ? e[k].row : e[k].col]++;
  for (size_t line = 0; line < s->lines; line++) s->start[line + 1] += s->start[line];
  for (size_t k = strip->small.count; k--;)
    s->terms[--s->start[forward ? e[k].row : e[k].col]] =
        (pl_term){forward ? e[k].col : e[k].row, e[k].value};
}

pl_product *pl_sparse_layout_cpu(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                 size_t width) {
  layout *l = pl_alloc(pool, PL_HOST, 1, sizeof *l);
  if (!l) return NULL;
  l->tile_cols = pl_min(width, PL_TILE_WORDS / f->words);
  l->sum_terms = pl_terms_kernel(l->tile_cols * f->words);
  l->values = pl_upload(pool, strip->values.items, strip->values.count, pl_field_bytes(f));
  for (pl_direction d = 0; d < PL_DIRECTIONS; d++) {
    side *s = &l->sides[d];
    s->lines = pl_strip_lines(strip, d);
    s->start = pl_alloc(pool, PL_HOST, s->lines + 1, sizeof *s->start);
    s->terms = pl_alloc(pool, PL_HOST, strip->small.count + PL_TERMS_AHEAD, sizeof *s->terms);
    if (pl_large_build(&s->large, pool, strip, d)) return NULL;
  }
#pragma omp parallel for num_threads(PL_DIRECTIONS) if (pool->device->threads > 1)
  for (int d = 0; d < PL_DIRECTIONS; d++) sort_terms(&l->sides[d], strip, d == PL_FORWARD);
  return (pl_product *)l;
}

static void dot_large(const job *j, pl_word *out, uint64_t first, uint64_t count, size_t col) {
  const pl_large *large = &j->side->large;
  pl_acc acc;
  pl_acc_clear(j->f, &acc);
  for (uint64_t k = first; k < first + count; k++)
    pl_acc_addmul(j->f, &acc, j->layout->values + large->value[k] * j->f->words,
                  pl_at(j->in, large->source[k], col));
  pl_acc_reduce(j->f, out, &acc);
}

/* Leaves the sum of each long line's large terms in its place in the output. */
static void sum_long_lines(pl_device *device, const job *j) {
  const pl_large *large = &j->side->large;
  pl_block sums = {.rows = large->run_count, .cols = j->out.cols, .words = j->f->words};
  sums.data = pl_device_scratch(device, pl_block_bytes(sums));
  if (!sums.data) return;

#pragma omp parallel for num_threads(device->threads) if (sums.rows > 2)
  for (size_t r = 0; r < sums.rows; r++)
    for (size_t col = 0; col < sums.cols; col++)
      dot_large(j, pl_at(sums, r, col), large->runs[r].first, large->runs[r].count, col);

  for (size_t r = 0; r < sums.rows; r++)
    memset(pl_at(j->out, large->runs[r].line, 0), 0, pl_block_row_bytes(j->out));
  for (size_t r = 0; r < sums.rows; r++) {
    size_t line = large->runs[r].line;
    for (size_t col = 0; col < sums.cols; col++)
      pl_field_add(j->f, pl_at(j->out, line, col), pl_at(j->out, line, col), pl_at(sums, r, col));
  }
}

static void finish_element(const job *j, int64_t *sums, size_t line, size_t col) {
  const uint64_t *start = j->side->large.start + line, large_count = start[1] - start[0];
  pl_word *out = pl_at(j->out, line, col);
  if (large_count && large_count <= PL_LARGE_SHORT) dot_large(j, out, *start, large_count, col);
  for (size_t l = 0; large_count && l < 2 * j->f->words; l++) sums[l] += pl_limb(out, l);
  pl_field_fold(j->f, out, sums, j->diagonal[line]);
}

static void multiply_line(const job *j, size_t line) {
  const uint64_t *start = j->side->start + line;
  size_t words = j->f->words;
  for (size_t col = 0; col < j->in.cols;) {
    pl_tile tile = {pl_at(j->in, 0, col), j->in.cols * words,
                    pl_min(j->layout->tile_cols, j->in.cols - col) * words};
    int64_t sums[2 * PL_TILE_WORDS];
    j->layout->sum_terms(sums, j->side->terms + *start, start[1] - start[0], tile);
    for (size_t at = 0; at < tile.words; at += words) finish_element(j, sums + 2 * at, line, col++);
  }
}

static uint64_t cost_before(const side *s, size_t line) {
  return s->start[line] + LINE_COST * line;
}

/* Where a chunk starts, when all are to cost the same. */
static size_t first_line(const side *s, size_t chunk, size_t chunks) {
  uint64_t target = cost_before(s, s->lines) * chunk / chunks;
  size_t low = 0, high = s->lines;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (cost_before(s, middle) < target)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void pl_sparse_mul_cpu(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in,
                       const uint32_t *diagonal) {
  if (device->err->status) return;
  const layout *l = (const layout *)product;
  job j = {f, l, &l->sides[direction], out, in, diagonal};
  sum_long_lines(device, &j);

  size_t work = cost_before(j.side, j.side->lines) / LINE_COST * out.cols;
  size_t chunks = work > PL_PARALLEL_WORK ? CHUNKS_PER_THREAD * (size_t)device->threads : 1;
#pragma omp parallel for num_threads(device->threads) if (chunks > 1) schedule(dynamic)
  for (size_t c = 0; c < chunks; c++)
    for (size_t line = first_line(j.side, c, chunks), end = first_line(j.side, c + 1, chunks);
         line < end; line++)
      multiply_line(&j, line);
}
