/* A matrix of integers that can be read again and again, an entry at a time, in any order.
 * Nothing is reduced mod p here. Entries at one position add up. */
#ifndef PL_SPARSE_SOURCE_H
#define PL_SPARSE_SOURCE_H

#include "base/memory.h"
#include "field/integer.h"
#include "sparse/entry.h"

/* Receives the nonzero entries: in batches those that fit 32 bits, and singly the others. */
typedef struct {
  void (*small)(void *self, const pl_entry *entries, size_t count);
  void (*large)(void *self, uint32_t row, uint32_t col, mpz_srcptr value);
  void *self;
  bool listed_zeros; /* send the zeros too that a file lists by position */
} pl_sink;

enum { PL_BATCH = 1 << 16 };

/* What a reader hands its entries to. A reader stops once `err` is set. */
typedef struct {
  pl_sink sink;
  pl_error *err;
  bool transposed;
  uint32_t first_col;        /* where the source's column 0 lies in the whole */
  size_t first_row, end_row; /* of the source; a reader may pass over the others */
  pl_entry *batch;
  size_t pending;
} pl_emitter;

typedef struct {
  size_t rows, cols;
} pl_dimensions;

typedef struct pl_source {
  void (*scan)(const struct pl_source *, pl_emitter *); /* NULL for an absent source */
  size_t rows, cols;
  const char *format;
  const char *path;            /* borrowed */
  void *data;                  /* for a source that is no file */
  uint64_t likely_entries;     /* from its header or its size, for planning */
  const uint32_t *row_weights; /* if known, they say where each row of a binary file starts */
  bool collective;             /* all ranks scan it together, even those that have failed */
} pl_source;

void pl_emitter_flush(pl_emitter *out);

static inline void pl_emit(pl_emitter *out, size_t row, size_t col, int32_t value) {
  if (!value && !out->sink.listed_zeros) return;
  uint32_t i = (uint32_t)row, j = (uint32_t)col + out->first_col;
  out->batch[out->pending++] = out->transposed ? (pl_entry){j, i, value} : (pl_entry){i, j, value};
  if (out->pending == PL_BATCH) pl_emitter_flush(out);
}

void pl_emit_mpz(pl_emitter *out, size_t row, size_t col, mpz_srcptr value);

/* The matrix M of a system: [A|S], or its transpose. */
typedef struct pl_matrix {
  pl_source sparse, dense;
  bool transposed;
} pl_matrix;

static inline size_t pl_matrix_rows(const pl_matrix *m) {
  return m->transposed ? m->sparse.cols + m->dense.cols : m->sparse.rows;
}

static inline size_t pl_matrix_cols(const pl_matrix *m) {
  return m->transposed ? m->sparse.rows : m->sparse.cols + m->dense.cols;
}

static inline pl_matrix pl_matrix_transpose(pl_matrix m) {
  m.transposed = !m.transposed;
  return m;
}

/* Sends the sink every entry in `count` rows of M from `first` on, and perhaps others. */
void pl_matrix_scan_rows(const pl_matrix *m, pl_sink sink, size_t first, size_t count,
                         pl_error *err);

/* Reads it through, just for its errors. */
pl_status pl_source_check(const pl_source *source, pl_error *err);

static inline void pl_matrix_scan(const pl_matrix *m, pl_sink sink, pl_error *err) {
  pl_matrix_scan_rows(m, sink, 0, pl_matrix_rows(m), err);
}

#endif
