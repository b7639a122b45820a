/* SMS files: "rows columns M", then "row column value" lines, then "0 0 0". */
#include <ctype.h>

#include "sparse/formats.h"
#include "sparse/input.h"
#include "sparse/text.h"

static void read_header(pl_text *in, size_t *rows, size_t *cols) {
  static const char neither[] =
      "neither a Matrix Market banner nor an SMS header such as '10 10 M'";
  if (!pl_text_line(in) || !(isdigit((unsigned char)*in->at) || *in->at == '+'))
    pl_text_fail(in, neither);
  *rows = pl_text_count(in, "number of rows", 0, PL_MAX_DIMENSION);
  *cols = pl_text_count(in, "number of columns", 0, PL_MAX_DIMENSION);
  if (!pl_text_more(in)) pl_text_fail(in, neither);
  if (!isalpha((unsigned char)*pl_text_word(in, "letter")))
    pl_text_fail(in, "no Matrix Market banner, and an SMS header ends with a letter: '10 10 M'");
  pl_text_end_line(in);
}

/* False at the closing "0 0 0". */
static bool read_entry(pl_text *in, pl_emitter *out, const pl_source *source) {
  size_t row = pl_text_count(in, "row", 0, source->rows);
  size_t col = pl_text_count(in, "column", 0, source->cols);
  pl_text_integer(in, "value");
  pl_text_end_line(in);
  if (!row && !col && !mpz_sgn(in->value)) return false;
  if (!row || !col) pl_text_fail(in, "index 0 is out of range; rows and columns count from 1");
  if (in->err->status) return false;
  pl_emit_mpz(out, row - 1, col - 1, in->value);
  return true;
}

static void scan(const pl_source *source, pl_emitter *out) {
  pl_text in;
  size_t rows, cols;
  pl_text_open(&in, source->path, out->err);
  read_header(&in, &rows, &cols);
  pl_text_same_size(&in, source, rows, cols);
  bool open = true;
  while (open && pl_text_line(&in)) open = read_entry(&in, out, source);
  if (open) pl_text_fail(&in, "the file ends without the line '0 0 0'; is it truncated?");
  if (pl_text_line(&in)) pl_text_fail(&in, "text after the closing '0 0 0'");
  pl_text_close(&in);
}

pl_status pl_sms_open(pl_source *out, const char *path, pl_error *err) {
  *out = (pl_source){.scan = scan, .format = "SMS", .path = path};
  pl_text in;
  pl_text_open(&in, path, err);
  read_header(&in, &out->rows, &out->cols);
  pl_text_close(&in);
  int line = snprintf(NULL, 0, "%zu %zu 1\n", out->rows / 2, out->cols / 2);
  out->likely_entries = pl_input_likely_bytes(path) / (uint64_t)line;
  return err->status;
}
