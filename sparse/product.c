/* The CPU's product: compressed rows for each direction, summed a line at a time. */
#include "sparse/product.h"

#include <string.h>

#include "base/util.h"
#include "field/dots.h"
#include "field/vector.h"
#include "sparse/large.h"
#include "sparse/terms.h"

enum {
  LINE_COST = 64, /* finishing a line takes as long as this many terms */
  CHUNKS_PER_THREAD = 8,
  NEAR_CACHE_BYTES = 4 << 20
};

typedef struct {
  size_t lines;
  uint64_t *start; /* PL_TERM_KINDS for each line */
  uint32_t *terms;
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
  pl_range preset;
} job;

static pl_term_kind kind_of(int32_t value) {
  return value == 1 ? PL_PLUS : value == -1 ? PL_MINUS : PL_OTHER;
}

static size_t count_words(const pl_strip *strip) {
  const pl_entry *e = strip->small.items;
  size_t words = strip->small.count;
  for (size_t k = 0; k < strip->small.count; k++) words += kind_of(e[k].value) == PL_OTHER;
  return words;
}

/* A counting sort: each list's mark starts at its end, and backs up as it is filled. */
static void sort_terms(side *s, const pl_strip *strip, bool forward) {
  const pl_entry *first = strip->small.items;
  for (size_t k = 0; k < strip->small.count; k++) {
    pl_term_kind kind = kind_of(first[k].value);
    size_t line = forward ? first[k].row : first[k].col;
    s->start[PL_TERM_KINDS * line + kind] += kind == PL_OTHER ? 2 : 1;
  }
  for (size_t list = 0; list < PL_TERM_KINDS * s->lines; list++)
    s->start[list + 1] += s->start[list];
  for (size_t k = strip->small.count; k--;) {
    pl_entry e = first[k];
    uint64_t *mark =
        &s->start[PL_TERM_KINDS * (size_t)(forward ? e.row : e.col) + kind_of(e.value)];
    if (kind_of(e.value) == PL_OTHER) s->terms[--*mark] = (uint32_t)e.value;
    s->terms[--*mark] = forward ? e.col : e.row;
  }
}

pl_product *pl_sparse_layout_cpu(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                 size_t width) {
  layout *l = pl_alloc(pool, PL_HOST, 1, sizeof *l);
  if (!l) return NULL;
  l->tile_cols = pl_min(width, PL_TILE_WORDS / f->words);
  l->sum_terms = pl_terms_kernel(l->tile_cols * f->words);
  l->values = pl_upload(pool, strip->values.items, strip->values.count, pl_field_bytes(f));
  size_t words = count_words(strip);
  for (pl_direction d = 0; d < PL_DIRECTIONS; d++) {
    side *s = &l->sides[d];
    s->lines = pl_strip_lines(strip, d);
    s->start = pl_alloc(pool, PL_HOST, PL_TERM_KINDS * s->lines + 1, sizeof *s->start);
    s->terms = pl_alloc(pool, PL_HOST, words + PL_TERMS_AHEAD, sizeof *s->terms);
    if (pl_large_build(&s->large, pool, strip, d)) return NULL;
  }
#pragma omp parallel for num_threads(PL_DIRECTIONS) if (pool->device->threads > 1)
  for (int d = 0; d < PL_DIRECTIONS; d++) sort_terms(&l->sides[d], strip, d == PL_FORWARD);
  return (pl_product *)l;
}

static void set_large(const job *j, pl_factors *terms, size_t i, uint64_t entry, size_t col) {
  const pl_large *large = &j->side->large;
  pl_factors_set(terms, i, j->layout->values + large->value[entry] * j->f->words,
                 pl_at(j->in, large->source[entry], col));
}

static void sum_run(const job *j, pl_word *out, pl_large_run run, size_t col) {
  _Static_assert(PL_LARGE_RUN <= PL_LANES * PL_MOST_TERMS, "a run is one dot product");
  pl_factors terms[PL_MOST_TERMS];
  for (size_t k = 0; k < run.count; k++) set_large(j, terms, k, run.first + k, col);
  pl_field_copy(j->f, out, pl_zero);
  pl_dot_add(j->f, out, terms, run.count);
}

/* Leaves the sum of each long line's large terms in its place in the output, with any preset. */
static void sum_long_lines(pl_device *device, const job *j) {
  const pl_large *large = &j->side->large;
  pl_block sums = {.rows = large->run_count, .cols = j->out.cols, .words = j->f->words};
  sums.data = pl_device_scratch(device, pl_block_bytes(sums));
  if (!sums.data) return;

#pragma omp parallel for num_threads(device->threads) if (sums.rows > 2)
  for (size_t r = 0; r < sums.rows; r++)
    for (size_t col = 0; col < sums.cols; col++)
      sum_run(j, pl_at(sums, r, col), large->runs[r], col);

  for (size_t r = 0; r < sums.rows; r++)
    if (!pl_range_has(j->preset, large->runs[r].line))
      memset(pl_at(j->out, large->runs[r].line, 0), 0, pl_block_row_bytes(j->out));
  for (size_t r = 0; r < sums.rows; r++) {
    size_t line = large->runs[r].line;
    for (size_t col = 0; col < sums.cols; col++)
      pl_field_add(j->f, pl_at(j->out, line, col), pl_at(j->out, line, col), pl_at(sums, r, col));
  }
}

static uint64_t count_large(const job *j, size_t line) {
  return j->side->large.start[line + 1] - j->side->large.start[line];
}

/* Elements of the output whose large terms are summed together. */
typedef struct {
  size_t line[PL_LANES], col[PL_LANES];
  size_t lanes, longest;
} batch;

static void sum_batch(const job *j, batch *b) {
  pl_factors terms[PL_LARGE_SHORT];
  for (size_t l = 0; l < b->lanes; l++) {
    uint64_t first = j->side->large.start[b->line[l]], count = count_large(j, b->line[l]);
    for (size_t k = 0; k < count; k++) set_large(j, terms + k, l, first + k, b->col[l]);
    for (size_t k = count; k < b->longest; k++) pl_factors_set(terms + k, l, pl_zero, pl_zero);
  }
  pl_lanes sums;
  pl_dots(j->f, &sums, b->lanes, terms, b->longest);
  for (size_t l = 0; l < b->lanes; l++) {
    pl_word *out = pl_at(j->out, b->line[l], b->col[l]);
    pl_field_add(j->f, out, sums.lane[l], pl_range_has(j->preset, b->line[l]) ? out : pl_zero);
  }
  b->lanes = b->longest = 0;
}

/* The same for the short lines in a range. */
static void sum_short_lines(const job *j, size_t first, size_t end) {
  batch b = {0};
  for (size_t line = first; line < end; line++) {
    uint64_t count = count_large(j, line);
    for (size_t col = 0; count && count <= PL_LARGE_SHORT && col < j->out.cols; col++) {
      b.line[b.lanes] = line;
      b.col[b.lanes] = col;
      b.longest = pl_max(b.longest, count);
      if (++b.lanes == PL_LANES) sum_batch(j, &b);
    }
  }
  sum_batch(j, &b);
}

static void finish_element(const job *j, int64_t *sums, size_t line, size_t col) {
  pl_word *out = pl_at(j->out, line, col);
  if (count_large(j, line) || pl_range_has(j->preset, line))
    for (size_t i = 0; i < j->f->words; i++)
      sums[2 * i] += (uint32_t)out[i], sums[2 * i + 1] += (uint32_t)(out[i] >> 32);
  pl_field_fold(j->f, out, sums, j->diagonal[line]);
}

static void multiply_line(const job *j, size_t line) {
  size_t words = j->f->words;
  for (size_t col = 0; col < j->in.cols;) {
    pl_tile tile = {pl_at(j->in, 0, col), j->in.cols * words,
                    pl_min(j->layout->tile_cols, j->in.cols - col) * words,
                    pl_block_bytes(j->in) > NEAR_CACHE_BYTES};
    int64_t sums[2 * PL_TILE_WORDS];
    j->layout->sum_terms(sums, j->side->terms, j->side->start + PL_TERM_KINDS * line, &tile);
    for (size_t at = 0; at < tile.words; at += words) finish_element(j, sums + 2 * at, line, col++);
  }
}

static uint64_t cost_before(const side *s, size_t line) {
  return s->start[PL_TERM_KINDS * line] + LINE_COST * line;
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
                       pl_direction direction, pl_block out, pl_block in, const uint32_t *diagonal,
                       pl_range preset) {
  if (device->err->status) return;
  const layout *l = (const layout *)product;
  job j = {f, l, &l->sides[direction], out, in, diagonal, preset};
  sum_long_lines(device, &j);

  size_t work = cost_before(j.side, j.side->lines) / LINE_COST * out.cols;
  size_t chunks = work > PL_PARALLEL_WORK ? CHUNKS_PER_THREAD * (size_t)device->threads : 1;
#pragma omp parallel for num_threads(device->threads) if (chunks > 1) schedule(dynamic)
  for (size_t c = 0; c < chunks; c++) {
    size_t first = first_line(j.side, c, chunks), end = first_line(j.side, c + 1, chunks);
    if (j.side->large.any_short) sum_short_lines(&j, first, end);
    for (size_t line = first; line < end; line++) multiply_line(&j, line);
  }
}
