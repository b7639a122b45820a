/* CADO-NFS's dense columns: "rows columns prime", then a line for each row. */
#include <limits.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/text.h"

static void read_row(pl_text *in, pl_emitter *out, size_t row, size_t cols) {
  size_t col = 0;
  for (; pl_text_more(in); col++) {
    pl_text_integer(in, "value");
    if (col < cols) pl_emit_mpz(out, row, col, in->value);
  }
  if (col != cols) pl_text_fail(in, "%zu value%s, but a row has %zu", col, pl_plural(col), cols);
}

/* Leaves the prime in `value`. */
static void read_header(pl_text *in, size_t *rows, size_t *cols) {
  static const char expected[] = "expected the header 'rows columns prime'";
  if (!pl_text_line(in)) pl_text_fail(in, expected);
  *rows = pl_text_count(in, "number of rows", 0, PL_MAX_DIMENSION);
  if (!pl_text_more(in)) pl_text_fail(in, expected);
  *cols = pl_text_count(in, "number of columns", 0, PL_MAX_DIMENSION);
  if (!pl_text_more(in)) pl_text_fail(in, expected);
  pl_text_integer(in, "prime");
  if (pl_text_more(in)) pl_text_fail(in, expected);
}

static void scan(const pl_source *source, pl_emitter *out) {
  pl_text in;
  size_t rows, cols, row = 0;
  pl_text_open(&in, source->path, out->err);
  read_header(&in, &rows, &cols);
  pl_text_same_size(&in, source, rows, cols);
  if (!cols) rows = 0;
  for (; pl_text_line(&in); row++) {
    if (row == rows) pl_text_fail(&in, "more rows than the %zu expected", rows);
    if (row >= out->first_row && row < out->end_row) read_row(&in, out, row, cols);
  }
  if (row < rows)
    pl_text_fail(&in, "the file ends after %zu of %zu rows; is it truncated?", row, rows);
  pl_text_close(&in);
}

pl_status pl_sm_open(pl_source *out, pl_field *prime, const char *path, pl_error *err) {
  *out = (pl_source){.scan = scan, .format = "CADO-NFS .sm", .path = path};
  pl_text in;
  pl_text_open(&in, path, err);
  read_header(&in, &out->rows, &out->cols);
  char origin[PATH_MAX + 32];
  snprintf(origin, sizeof origin, "%s: line %zu", path, (size_t)in.line_number);
  if (!err->status) pl_field_init(prime, in.value, origin, err);
  pl_text_close(&in);
  return err->status;
}
