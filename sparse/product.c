/* The CPU's product: compressed rows for each direction, and carry-free sums that the compiler
 * turns into vector instructions. */
#include "sparse/product.h"

#include <string.h>

#include "field/vector.h"
#include "sparse/large.h"

enum { LINES_AT_ONCE = 16, PREFETCH_AHEAD = 16 };

typedef struct {
  uint32_t source;
  int32_t value;
} term;

typedef struct {
  size_t lines;
  uint64_t *start;
  term *terms; /* followed by PREFETCH_AHEAD zeros */
  pl_large large;
} side;

typedef struct {
  side sides[PL_DIRECTIONS];
  const pl_word *values;
} layout;

/* One product in progress. */
typedef struct {
  const pl_field *f;
  const side *side;
  const pl_word *values;
  pl_block out, in;
  const uint32_t *diagonal;
} job;

static void sort_terms(side *s, const pl_strip *strip, bool forward) {
  const pl_entry *e = strip->small.items;
  for (size_t k = 0; k < strip->small.count; k++) s->start[forward ? e[k].row : e[k].col]++;
  for (size_t line = 0; line < s->lines; line++) s->start[line + 1] += s->start[line];
  for (size_t k = strip->small.count; k--;)
    s->terms[--s->start[forward ? e[k].row : e[k].col]] =
        (term){forward ? e[k].col : e[k].row, e[k].value};
}

pl_product *pl_sparse_layout_cpu(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                 size_t width) {
  (void)width;
  layout *l = pl_alloc(pool, PL_HOST, 1, sizeof *l);
  if (!l) return NULL;
  l->values = pl_upload(pool, strip->values.items, strip->values.count, pl_field_bytes(f));
  for (pl_direction d = 0; d < PL_DIRECTIONS; d++) {
    side *s = &l->sides[d];
    s->lines = pl_strip_lines(strip, d);
    s->start = pl_alloc(pool, PL_HOST, s->lines + 1, sizeof *s->start);
    s->terms = pl_alloc(pool, PL_HOST, strip->small.count + PREFETCH_AHEAD, sizeof *s->terms);
    if (pl_large_build(&s->large, pool, strip, d)) return NULL;
  }
#pragma omp parallel for num_threads(PL_DIRECTIONS) if (pool->device->threads > 1)
  for (int d = 0; d < PL_DIRECTIONS; d++) sort_terms(&l->sides[d], strip, d == PL_FORWARD);
  return (pl_product *)l;
}

static void dot_large(const job *j, pl_word *out, uint64_t first, uint64_t count, size_t col) {
  const pl_large *large = &j->side->large;
  pl_acc acc = {0};
  for (uint64_t k = first; k < first + count; k++)
    pl_acc_addmul(j->f, &acc, j->values + large->value[k] * j->f->words,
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

  for (size_t r = 0; r < sums.rows; r++) {
    size_t line = large->runs[r].line;
    if (large->runs[r].first == large->start[line])
      memset(pl_at(j->out, line, 0), 0, pl_block_row_bytes(j->out));
    for (size_t col = 0; col < sums.cols; col++)
      pl_field_add(j->f, pl_at(j->out, line, col), pl_at(j->out, line, col), pl_at(sums, r, col));
  }
}

/* sums = the carry-free sum of a line's small terms.
 *
 * A vector multiplication takes the low halves of 64-bit lanes, as signed numbers. So even and odd
 * limbs are summed apart, each less 2^31, and 2^31 times the coefficients' sum is added back. */
PL_FIXED_WIDTH void sum_small(size_t n, int64_t *sums, const job *j, size_t line, size_t col) {
  int64_t even[PL_MAX_WORDS] = {0}, odd[PL_MAX_WORDS] = {0}, total = 0;
  const pl_word *column = pl_at(j->in, 0, col);
  const size_t pitch = j->in.cols * n;
  const term *end = j->side->terms + j->side->start[line + 1];
  for (const term *t = j->side->terms + j->side->start[line]; t < end; t++) {
    __builtin_prefetch(column + t[PREFETCH_AHEAD].source * pitch);
    const pl_word *x = column + t->source * pitch;
    total += t->value;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
      pl_word shifted = x[i] ^ UINT64_C(0x8000000080000000);
      even[i] += (int64_t)(int32_t)shifted * t->value;
      odd[i] += (int64_t)(int32_t)(shifted >> 32) * t->value;
    }
  }
  for (size_t i = 0; i < n; i++) {
    sums[2 * i] = even[i] + total * (INT64_C(1) << 31);
    sums[2 * i + 1] = odd[i] + total * (INT64_C(1) << 31);
  }
}

#ifdef __x86_64__
__attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#endif
static void
multiply_line(const job *j, size_t line) {
  const uint64_t *start = j->side->large.start + line, large_count = start[1] - start[0];
  for (size_t col = 0; col < j->out.cols; col++) {
    pl_word *out = pl_at(j->out, line, col);
    int64_t sums[PL_MAX_LIMBS];
    PL_FOR_WIDTH(j->f, sum_small, sums, j, line, col)
    if (large_count && large_count <= PL_LARGE_SHORT) dot_large(j, out, *start, large_count, col);
    for (size_t l = 0; large_count && l < 2 * j->f->words; l++) sums[l] += pl_limb(out, l);
    pl_field_fold(j->f, out, sums, j->diagonal[line]);
  }
}

void pl_sparse_mul_cpu(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in,
                       const uint32_t *diagonal) {
  if (device->err->status) return;
  const layout *l = (const layout *)product;
  job j = {f, &l->sides[direction], l->values, out, in, diagonal};
  sum_long_lines(device, &j);

  size_t lines = j.side->lines, work = (lines + j.side->start[lines] / 8) * out.cols;
#pragma omp parallel for num_threads(device->threads) if (work > PL_PARALLEL_WORK) \
    schedule(dynamic, LINES_AT_ONCE)
  for (size_t line = 0; line < lines; line++) multiply_line(&j, line);
}
