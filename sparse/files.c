#include "sparse/files.h"

#include <string.h>

#include "base/util.h"
#include "field/prime.h"
#include "sparse/formats.h"
#include "sparse/text.h"

/* A row's 32-bit count has zero bytes, and text has none. */
static bool is_binary(const char *path, pl_error *err) {
  FILE *file = pl_input_open(path, err);
  if (!file) return false;
  char start[16];
  size_t length = fread(start, 1, sizeof start, file);
  fclose(file);
  if (!length) pl_fail(err, PL_BAD_INPUT, "%s: the file is empty", path);
  if (length >= 3 && !memcmp(start, "\x1f\x8b\x08", 3))
    pl_fail(err, PL_BAD_INPUT, "%s: the file is compressed with gzip; unpack it first", path);
  return memchr(start, 0, length) != NULL;
}

static bool is_market(const char *path, pl_error *err) {
  pl_text in;
  pl_text_open(&in, path, err);
  bool market = pl_text_any_line(&in) && pl_market_is_banner(in.at);
  pl_text_close(&in);
  return market;
}

static pl_status open_sparse(pl_source *out, const char *path, const pl_dimensions *known,
                             pl_error *err) {
  if (is_binary(path, err)) return pl_cado_open(out, path, known, err);
  return is_market(path, err) ? pl_market_open(out, path, err) : pl_sms_open(out, path, err);
}

/* `stated` is the prime in the header of that file, or zeroed if it has none. */
static pl_status check_prime(const pl_field *f, const pl_field *stated, const char *path,
                             pl_error *err) {
  if (!stated->words || !memcmp(f->p, stated->p, sizeof f->p)) return err->status;
  char text[PL_MESSAGE_BYTES];
  mpz_t ours, theirs;
  gmp_snprintf(text, sizeof text, "%s: the header's prime %Zd differs from the prime given, %Zd",
               path, pl_field_view(stated, theirs, stated->p), pl_field_view(f, ours, f->p));
  return pl_fail(err, PL_BAD_INPUT, "%s", text);
}

pl_status pl_matrix_open(pl_matrix *m, pl_field *f, const char *path, const char *sm_path,
                         const char *prime, const pl_dimensions *known, pl_error *err) {
  *m = (pl_matrix){0};
  *f = (pl_field){0};
  if (prime && pl_field_parse(f, prime, err)) return err->status;
  if (!sm_path) return open_sparse(&m->sparse, path, known, err);

  pl_field stated = {0};
  if (pl_sm_open(&m->dense, &stated, sm_path, err)) return err->status;
  if (!prime) *f = stated;
  if (check_prime(f, &stated, sm_path, err) || open_sparse(&m->sparse, path, known, err))
    return err->status;
  if (m->dense.rows != m->sparse.rows)
    return pl_fail(err, PL_BAD_INPUT, "%s: the header gives %zu rows, but %s has %zu", sm_path,
                   m->dense.rows, path, m->sparse.rows);
  if (m->sparse.cols + m->dense.cols > PL_MAX_DIMENSION)
    return pl_fail(err, PL_BAD_INPUT, "%s: with %s, more than 2^32 - 1 columns", sm_path, path);
  return PL_OK;
}

typedef struct {
  const pl_field *f;
  pl_block block;
} block_sink;

static void add_small(void *self, const pl_entry *entries, size_t count) {
  const block_sink *to = self;
  for (size_t k = 0; k < count; k++) {
    pl_word value[PL_MAX_WORDS], *sum = pl_at(to->block, entries[k].row, entries[k].col);
    pl_field_set_int(to->f, value, entries[k].value);
    pl_field_add(to->f, sum, sum, value);
  }
}

static void add_large(void *self, uint32_t row, uint32_t col, mpz_srcptr integer) {
  const block_sink *to = self;
  pl_word value[PL_MAX_WORDS], *sum = pl_at(to->block, row, col);
  pl_field_set_mpz(to->f, value, integer);
  pl_field_add(to->f, sum, sum, value);
}

pl_block pl_vectors_load(pl_pool *pool, const pl_field *f, const char *path, size_t rows,
                         const char *row_name) {
  pl_error *err = pool->device->err;
  pl_matrix file = {0};
  pl_field stated = {0};
  if (is_market(path, err))
    pl_market_open(&file.sparse, path, err);
  else
    pl_table_open(&file.sparse, &stated, path, rows, err);
  check_prime(f, &stated, path, err);
  if (file.sparse.rows != rows)
    pl_fail(err, PL_BAD_INPUT, "%s: %zu row%s, but the system has %zu %s%s", path, file.sparse.rows,
            pl_plural(file.sparse.rows), rows, row_name, pl_plural(rows));
  if (!file.sparse.cols) pl_fail(err, PL_BAD_INPUT, "%s: the file holds no vector", path);

  block_sink to = {f, pl_block_alloc(pool, PL_HOST, f, rows, file.sparse.cols)};
  pl_matrix_scan(&file, (pl_sink){add_small, add_large, &to}, err);
  return to.block;
}

void pl_vectors_print(FILE *stream, const pl_field *f, pl_block vectors) {
  for (size_t i = 0; i < vectors.rows && !ferror(stream); i++) {
    for (size_t j = 0; j < vectors.cols; j++) {
      mpz_t view;
      mpz_out_str(stream, 10, pl_field_view(f, view, pl_at(vectors, i, j)));
      putc(j + 1 < vectors.cols ? ' ' : '\n', stream);
    }
  }
}
