#include "bench/workload.h"

#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "sparse/model.h"
#include "sparse/reference.h"

enum { SAMPLED_LINES = 509, DENSE_KEY = 1, SHUFFLE_KEY };

pl_status workload_draw(workload *w, pl_context *context, size_t rows, size_t weight) {
  pl_model_shape shape = {rows, weight, context->options.seed};
  *w = (workload){.rows = rows, .cols = rows - PL_MODEL_DENSE, .pool = {.device = &context->host}};
  size_t threads = (size_t)context->host.threads;
  size_t *start = pl_alloc(&w->pool, PL_HOST, threads, sizeof *start);
  bool *taken = pl_alloc(&w->pool, PL_HOST, threads, rows);
  for (size_t t = 0; taken && t < threads; t++) {
    start[t] = w->count;
    for (size_t row = rows * t / threads; row < rows * (t + 1) / threads; row++)
      w->count += pl_model_row_weight(shape, row);
  }
  w->entries = pl_alloc(&w->pool, PL_HOST, w->count, sizeof *w->entries);
  if (!w->entries || !taken) return context->err.status;

#pragma omp parallel for num_threads(context->host.threads)
  for (size_t t = 0; t < threads; t++)
    for (size_t row = rows * t / threads, at = start[t]; row < rows * (t + 1) / threads; row++)
      at += pl_model_sparse_row(shape, w->entries + at, taken + t * rows, row);
  return PL_OK;
}

void workload_free(workload *w) { pl_pool_release(&w->pool); }

void workload_shuffle(workload *w) {
  uint32_t *place = pl_alloc(&w->pool, PL_HOST, w->cols, sizeof *place);
  if (!place) return;
  for (uint32_t j = 0; j < w->cols; j++) {
    size_t other = pl_random(SHUFFLE_KEY, j) % (j + 1);
    place[j] = place[other];
    place[other] = j;
  }
#pragma omp parallel for num_threads(w->pool.device->threads)
  for (size_t k = 0; k < w->count; k++) w->entries[k].col = place[w->entries[k].col];
}

static mpz_srcptr dense_value(const workload *w, mpz_ptr view, pl_word *value, size_t row,
                              size_t col) {
  pl_field_random(&w->field, value, pl_random(DENSE_KEY, row * PL_MODEL_DENSE + col));
  return pl_field_view(&w->field, view, value);
}

static void scan_sparse(const pl_source *source, pl_emitter *out) {
  const workload *w = source->data;
  for (const pl_entry *e = w->entries; e < w->entries + w->count; e++)
    pl_emit(out, e->row, e->col, e->value);
}

static void scan_dense(const pl_source *source, pl_emitter *out) {
  pl_word value[PL_MAX_WORDS];
  mpz_t view;
  for (size_t row = 0; row < source->rows; row++)
    for (size_t col = 0; col < PL_MODEL_DENSE; col++)
      pl_emit_mpz(out, row, col, dense_value(source->data, view, value, row, col));
}

pl_matrix workload_matrix(workload *w) {
  return (pl_matrix){.sparse = {scan_sparse, w->rows, w->cols, "model", NULL, w, w->count},
                     .dense = {scan_dense, w->rows, PL_MODEL_DENSE, "model", .data = w}};
}

/* Row k of a sample is the line that lies k·2^shift before the last. */
typedef struct {
  const workload *w;
  bool forward;
  unsigned shift;
} sample;

static bool sampled(const sample *s, size_t row, size_t col, size_t *index) {
  size_t back = s->w->rows - 1 - (s->forward ? row : col);
  *index = back >> s->shift;
  return *index << s->shift == back;
}

static void scan_sample(const pl_source *source, pl_emitter *out) {
  const sample *s = source->data;
  const workload *w = s->w;
  size_t index;
  for (const pl_entry *e = w->entries; e < w->entries + w->count; e++)
    if (sampled(s, e->row, e->col, &index))
      pl_emit(out, index, s->forward ? e->col : e->row, e->value);
  pl_word value[PL_MAX_WORDS];
  mpz_t view;
  for (size_t row = 0; row < w->rows; row++)
    for (size_t col = w->cols; col < w->rows; col++)
      if (sampled(s, row, col, &index))
        pl_emit_mpz(out, index, s->forward ? col : row,
                    dense_value(w, view, value, row, col - w->cols));
}

bool workload_check(workload *w, pl_direction direction, pl_block out, pl_block in,
                    const uint32_t *diagonal) {
  sample s = {w, direction == PL_FORWARD, 0};
  while (w->rows >> s.shift > SAMPLED_LINES) s.shift++;
  size_t lines = ((w->rows - 1) >> s.shift) + 1;
  pl_pool pool = {.device = w->pool.device};
  pl_block negated = pl_block_alloc(&pool, PL_HOST, &w->field, lines, in.cols);
  pl_matrix m = {.sparse = {.scan = scan_sample, .rows = lines, .cols = w->rows, .data = &s}};
  bool same = negated.data && !pl_reference_submul(pool.device, &w->field, negated, 0, &m, in);
  for (size_t k = 0; same && k < lines; k++) {
    size_t line = w->rows - 1 - (k << s.shift);
    pl_block row = pl_block_rows(negated, k, 1);
    for (size_t j = 0; j < row.cols; j++)
      pl_field_negate(&w->field, pl_at(row, 0, j), pl_at(row, 0, j));
    pl_reference_scale(&w->field, row, diagonal + line);
    same = !memcmp(row.data, pl_at(out, line, 0), pl_block_row_bytes(row));
  }
  pl_pool_release(&pool);
  return same;
}
