/* Tables with a line for each row: bare, or under the .sm header "rows columns prime". */
#include <limits.h>
#include <string.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/text.h"

enum { HEADER_WORDS = 3 };

static void read_rows(pl_text *in, pl_emitter *out, const pl_source *source) {
  size_t rows = source->cols ? source->rows : 0, row = 0;
  for (; pl_text_line(in); row++) {
    if (row == rows) pl_text_fail(in, "more rows than the %zu expected", rows);
    if (row < out->first_row || row >= out->end_row) continue;
    size_t values = pl_text_words_left(in);
    if (values != source->cols)
      pl_text_fail(in, "%zu value%s, but a row has %zu", values, pl_plural(values), source->cols);
    for (size_t col = 0; col < source->cols && !in->err->status; col++) {
      pl_text_integer(in, "value");
      pl_emit_mpz(out, row, col, in->value);
    }
  }
  if (row < rows)
    pl_text_fail(in, "the file ends after %zu of %zu rows; is it truncated?", row, rows);
}

/* Leaves the prime in `value`. */
static void read_sm_header(pl_text *in, size_t *rows, size_t *cols) {
  if (!pl_text_line(in) || pl_text_words_left(in) != HEADER_WORDS)
    pl_text_fail(in, "expected the header 'rows columns prime'");
  *rows = pl_text_count(in, "number of rows", 0, PL_MAX_DIMENSION);
  *cols = pl_text_count(in, "number of columns", 0, PL_MAX_DIMENSION);
  pl_text_integer(in, "prime");
}

static void scan_sm(const pl_source *source, pl_emitter *out) {
  pl_text in;
  size_t rows, cols;
  pl_text_open(&in, source->path, out->err);
  read_sm_header(&in, &rows, &cols);
  pl_text_same_size(&in, source, rows, cols);
  read_rows(&in, out, source);
  /* A program writes this format, and a cut inside the last number shows in no other way. */
  if (!in.line_ended) pl_text_fail(&in, "no newline after the last value; is the file truncated?");
  pl_text_close(&in);
}

static void scan_bare(const pl_source *source, pl_emitter *out) {
  pl_text in;
  pl_text_open(&in, source->path, out->err);
  read_rows(&in, out, source);
  pl_text_close(&in);
}

pl_status pl_sm_open(pl_source *out, pl_field *prime, const char *path, pl_error *err) {
  *out = (pl_source){.scan = scan_sm, .format = "CADO-NFS .sm", .path = path};
  pl_text in;
  pl_text_open(&in, path, err);
  read_sm_header(&in, &out->rows, &out->cols);
  char origin[PATH_MAX + 32];
  snprintf(origin, sizeof origin, "%s: line %zu", path, (size_t)in.line_number);
  if (!err->status) pl_field_init(prime, in.value, origin, err);
  pl_text_close(&in);
  return err->status;
}

typedef struct {
  size_t lines, first_width, second_width;
  size_t stated_rows, stated_cols; /* the first two numbers, if they could be a header */
} outline;

static size_t read_size(pl_text *in) {
  pl_text_integer(in, "value");
  return mpz_fits_uint_p(in->value) ? mpz_get_ui(in->value) : SIZE_MAX;
}

static outline read_outline(const char *path, pl_error *err) {
  outline o = {0};
  pl_text in;
  pl_text_open(&in, path, err);
  for (; pl_text_line(&in); o.lines++) {
    if (o.lines == 1) o.second_width = pl_text_words_left(&in);
    if (o.lines) continue;
    o.first_width = pl_text_words_left(&in);
    if (o.first_width != HEADER_WORDS) continue;
    o.stated_rows = read_size(&in);
    o.stated_cols = read_size(&in);
  }
  pl_text_close(&in);
  return o;
}

static bool has_sm_header(outline o, size_t expected_rows) {
  if (o.first_width != HEADER_WORDS) return false;
  if (o.lines > 1 && o.second_width != HEADER_WORDS) return o.stated_cols == o.second_width;
  return o.lines != expected_rows && o.stated_rows == o.lines - 1;
}

pl_status pl_table_open(pl_source *out, pl_field *prime, const char *path, size_t expected_rows,
                        pl_error *err) {
  outline o = read_outline(path, err);
  if (has_sm_header(o, expected_rows)) return pl_sm_open(out, prime, path, err);
  *out = (pl_source){scan_bare, o.lines, pl_max(o.first_width, 1), "table", .path = path};
  return err->status;
}
