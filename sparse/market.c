/* Matrix Market files of whole numbers. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/input.h"
#include "sparse/text.h"

typedef enum { GENERAL, SYMMETRIC, SKEW } symmetry;

typedef struct {
  bool coordinate, pattern;
  symmetry symmetry;
  size_t rows, cols;
  uint64_t entries;
} header;

/* Reads the banner's first word, which some programs write with a single %. */
static bool find_banner(pl_text *in) {
  bool found = false;
  in->comments = false;
  while (!found && pl_text_line(in) && (*in->at == '%' || *in->at == '#')) {
    const char *word = pl_text_word(in, "banner");
    found = !strcasecmp(word + strspn(word, "%"), "MatrixMarket");
  }
  in->comments = true;
  return found;
}

bool pl_market_recognise(const char *path, pl_error *err) {
  pl_text in;
  pl_text_open(&in, path, err);
  bool found = find_banner(&in);
  pl_text_close(&in);
  return found;
}

/* The position of the next word in `choices`, which are separated by ", ". */
static int read_choice(pl_text *in, const char *what, const char *choices) {
  const char *word = pl_text_word(in, what), *at = choices;
  for (int position = 0; *at; position++) {
    size_t length = strcspn(at, ",");
    if (length == strlen(word) && !strncasecmp(at, word, length)) return position;
    at += length + strspn(at + length, ", ");
  }
  pl_text_fail(in, "the %s '%.40s' is not supported (only %s)", what, word, choices);
  return 0;
}

/* An array stores each column from this row down. */
static size_t first_stored_row(const header *h, size_t col) {
  return h->symmetry == GENERAL ? 0 : col + (h->symmetry == SKEW);
}

static uint64_t array_entries(const header *h) {
  uint64_t all = (uint64_t)h->rows * h->cols;
  if (h->symmetry == GENERAL) return all;
  return h->symmetry == SKEW ? (all - h->rows) / 2 : (all + h->rows) / 2;
}

static header read_header(pl_text *in) {
  header h = {0};
  if (!find_banner(in)) pl_text_fail(in, "no Matrix Market banner");
  read_choice(in, "object", "matrix");
  h.coordinate = read_choice(in, "format", "array, coordinate");
  h.pattern = read_choice(in, "field", "pattern, integer, unsigned-integer, real, double") == 0;
  h.symmetry = (symmetry)read_choice(in, "symmetry", "general, symmetric, skew-symmetric");
  pl_text_end_line(in);
  if (h.pattern && !h.coordinate) pl_text_fail(in, "an array cannot be a pattern");

  if (!pl_text_line(in)) {
    pl_text_fail(in, "the file ends before the line that gives its size");
    return h;
  }
  h.rows = pl_text_count(in, "number of rows", 0, PL_MAX_DIMENSION);
  h.cols = pl_text_count(in, "number of columns", 0, PL_MAX_DIMENSION);
  h.entries =
      h.coordinate ? pl_text_count(in, "number of entries", 0, UINT64_MAX) : array_entries(&h);
  pl_text_end_line(in);
  if (h.symmetry != GENERAL && h.rows != h.cols)
    pl_text_fail(in, "a symmetric matrix cannot be %zu x %zu", h.rows, h.cols);
  return h;
}

/* Reads the rest of the line as the entry at (row, col), and emits it with its mirror image. */
static void read_value(pl_text *in, pl_emitter *out, const header *h, size_t row, size_t col) {
  if (h->pattern)
    mpz_set_ui(in->value, 1);
  else
    pl_text_integer(in, "value");
  pl_text_end_line(in);
  if (h->symmetry == SKEW && row == col && mpz_sgn(in->value))
    pl_text_fail(in, "a skew-symmetric matrix has a zero diagonal");
  if (in->err->status || (!h->coordinate && !mpz_sgn(in->value))) return;

  pl_emit_mpz(out, row, col, in->value);
  if (h->symmetry == GENERAL || row == col) return;
  if (h->symmetry == SKEW) mpz_neg(in->value, in->value);
  pl_emit_mpz(out, col, row, in->value); /* NOLINT(readability-suspicious-call-argument) */
}

static bool next_entry(pl_text *in, const header *h, uint64_t seen) {
  bool found = pl_text_line(in);
  if (found && seen == h->entries)
    pl_text_fail(in, "more entries than the %" PRIu64 " that the header gives", seen);
  if (!found && seen < h->entries)
    pl_text_fail(in, "the file ends after %" PRIu64 " of %" PRIu64 " entries; is it truncated?",
                 seen, h->entries);
  return found && !in->err->status;
}

static void scan_coordinates(pl_text *in, pl_emitter *out, const header *h) {
  bool above = false, below = false;
  for (uint64_t seen = 0; next_entry(in, h, seen); seen++) {
    size_t row = pl_text_count(in, "row", 1, h->rows) - 1;
    size_t col = pl_text_count(in, "column", 1, h->cols) - 1;
    above |= row < col;
    below |= row > col;
    if (h->symmetry != GENERAL && above && below)
      pl_text_fail(in, "a symmetric file stores one triangle, but this has entries in both");
    read_value(in, out, h, row, col);
  }
}

static void scan_array(pl_text *in, pl_emitter *out, const header *h) {
  size_t row = first_stored_row(h, 0), col = 0;
  for (uint64_t seen = 0; next_entry(in, h, seen); seen++) {
    read_value(in, out, h, row, col);
    if (++row == h->rows) row = first_stored_row(h, ++col);
  }
}

static void scan(const pl_source *source, pl_emitter *out) {
  pl_text in;
  pl_text_open(&in, source->path, out->err);
  header h = read_header(&in);
  pl_text_same_size(&in, source, h.rows, h.cols);
  (h.coordinate ? scan_coordinates : scan_array)(&in, out, &h);
  pl_text_close(&in);
}

pl_status pl_market_open(pl_source *out, const char *path, pl_error *err) {
  pl_text in;
  pl_text_open(&in, path, err);
  header h = read_header(&in);
  pl_text_close(&in);
  uint64_t lines = pl_min(h.entries, pl_input_likely_bytes(path) / (h.coordinate ? 4 : 2));
  *out = (pl_source){scan,   h.rows,
                     h.cols, "Matrix Market",
                     path,   .likely_entries = h.symmetry == GENERAL ? lines : 2 * lines};
  return err->status;
}
