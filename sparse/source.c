#include "sparse/source.h"

#include <stdlib.h>

void pl_emitter_flush(pl_emitter *out) {
  if (!out->err->status) out->sink.small(out->sink.self, out->batch, out->pending);
  out->pending = 0;
}

void pl_emit_mpz(pl_emitter *out, size_t row, size_t col, mpz_srcptr value) {
  if (mpz_fits_sint_p(value)) {
    pl_emit(out, row, col, (int32_t)mpz_get_si(value));
  } else if (!out->err->status) {
    uint32_t i = (uint32_t)row, j = (uint32_t)col + out->first_col;
    out->sink.large(out->sink.self, out->transposed ? j : i, out->transposed ? i : j, value);
  }
}

static void scan_source(const pl_source *source, pl_emitter *out) {
  if (!source->scan || (out->err->status && !source->collective)) return;
  source->scan(source, out);
  pl_emitter_flush(out);
}

void pl_matrix_scan_rows(const pl_matrix *m, pl_sink sink, size_t first, size_t count,
                         pl_error *err) {
  pl_emitter out = {.sink = sink, .err = err, .transposed = m->transposed};
  out.first_row = m->transposed ? 0 : first;
  out.end_row = m->transposed ? m->sparse.rows : first + count;
  out.batch = malloc(PL_BATCH * sizeof *out.batch);
  if (!out.batch) pl_fail(err, PL_FAILED, "out of memory");
  scan_source(&m->sparse, &out);
  out.first_col = (uint32_t)m->sparse.cols;
  scan_source(&m->dense, &out);
  free(out.batch);
}

static void drop_small(void *self, const pl_entry *entries, size_t count) {
  (void)self, (void)entries, (void)count;
}

static void drop_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value) {
  (void)self, (void)row, (void)col, (void)value;
}

pl_status pl_source_check(const pl_source *source, pl_error *err) {
  pl_matrix_scan(&(pl_matrix){.sparse = *source}, (pl_sink){drop_small, drop_large, .self = NULL},
                 err);
  return err->status;
}
