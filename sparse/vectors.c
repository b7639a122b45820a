#include "sparse/vectors.h"

#include <inttypes.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/table.h"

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

static pl_status check_size(pl_block found, const char *path, pl_vectors_wanted wanted,
                            uint64_t title_line, pl_error *err) {
  char title[96] = "";
  if (title_line && found.rows < wanted.rows)
    snprintf(title, sizeof title, "; line %" PRIu64 " has a word in it, so it counts as a title",
             title_line);
  if (!found.cols) pl_fail(err, PL_BAD_INPUT, "%s: the file holds no vector%s", path, title);
  if (found.rows != wanted.rows)
    pl_fail(err, PL_BAD_INPUT, "%s: %zu row%s, but the system has %zu %s%s%s", path, found.rows,
            pl_plural(found.rows), wanted.rows, wanted.row_name, pl_plural(wanted.rows), title);
  if (found.cols > wanted.most_cols)
    pl_fail(err, PL_FAILED,
            "%s: out of memory: %zu x %zu values are more than this machine can use", path,
            found.rows, found.cols);
  return err->status;
}

/* A single row is a vector too. */
static pl_block load_market(pl_pool *pool, const pl_field *f, const char *path,
                            pl_vectors_wanted wanted) {
  pl_error *err = pool->device->err;
  pl_matrix file = {0};
  pl_market_open(&file.sparse, path, err);
  file.transposed = file.sparse.rows == 1 && file.sparse.cols == wanted.rows;
  pl_block size = {.rows = pl_matrix_rows(&file), .cols = pl_matrix_cols(&file)};
  check_size(size, path, wanted, 0, err);
  block_sink to = {f, pl_block_alloc(pool, PL_HOST, f, size.rows, size.cols)};
  pl_matrix_scan(&file, (pl_sink){add_small, add_large, .self = &to}, err);
  return to.block;
}

pl_block pl_vectors_load(pl_pool *pool, const pl_field *f, const char *path,
                         pl_vectors_wanted wanted) {
  pl_error *err = pool->device->err;
  if (pl_market_recognise(path, err)) return load_market(pool, f, path, wanted);
  uint64_t title_line;
  pl_block found = pl_table_load(pool, f, path, wanted.rows, &title_line);
  if (!found.rows && !wanted.rows) found = pl_block_alloc(pool, PL_HOST, f, 0, 1);
  check_size(found, path, wanted, title_line, err);
  return found;
}

static void print_value(FILE *stream, const pl_field *f, const pl_word *value, char after) {
  mpz_t view;
  mpz_out_str(stream, 10, pl_field_view(f, view, value));
  putc(after, stream);
}

void pl_vectors_print(FILE *stream, const pl_field *f, pl_block vectors) {
  for (size_t i = 0; i < vectors.rows && !ferror(stream); i++)
    for (size_t j = 0; j < vectors.cols; j++)
      print_value(stream, f, pl_at(vectors, i, j), j + 1 < vectors.cols ? ' ' : '\n');
}

void pl_vectors_print_market(FILE *stream, const pl_field *f, pl_block vectors) {
  fprintf(stream, "%%%%MatrixMarket matrix array integer general\n%zu %zu\n", vectors.rows,
          vectors.cols);
  for (size_t j = 0; j < vectors.cols; j++)
    for (size_t i = 0; i < vectors.rows && !ferror(stream); i++)
      print_value(stream, f, pl_at(vectors, i, j), '\n');
}
