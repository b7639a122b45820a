/* CADO-NFS's NAME.sparse.bin: each row is a count, then that many (column, coefficient) pairs. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/input.h"

typedef struct {
  uint32_t col;
  int32_t value;
} pair;

enum {
  PAIRS_AT_ONCE = 1024,
  STREAM_BUFFER = 1 << 16,
  CONVINCING_ROWS = 16 /* over GF(2), in a file that happens to read as pairs too */
};

typedef struct {
  const pl_source *source; /* gives the bounds */
  pl_emitter *out;         /* NULL when only measuring */
  pl_error *err;
  FILE *file;
  uint64_t offset;
  size_t rows, cols; /* seen so far */
  size_t end_row;    /* where to stop, if that is before the last */
  uint32_t *weights; /* to fill in, or NULL */
} reader;

#define AT_ROW "%s: row %zu (byte %" PRIu64 "): "

static uint64_t bytes_of_rows(const uint32_t *weights, size_t rows) {
  uint64_t bytes = 0;
  for (size_t row = 0; row < rows; row++) bytes += sizeof *weights + weights[row] * sizeof(pair);
  return bytes;
}

static bool read_exactly(reader *in, void *to, size_t bytes) {
  if (fread(to, 1, bytes, in->file) == bytes) return true;
  if (ferror(in->file)) pl_fail_errno(in->err, PL_FAILED, in->source->path, "read");
  pl_fail(in->err, PL_BAD_INPUT, AT_ROW "the file ends inside the row; is it truncated?",
          in->source->path, in->rows, in->offset);
  return false;
}

static void take_pairs(reader *in, const pair *pairs, size_t count) {
  uint32_t last = 0;
  for (size_t k = 0; k < count; k++) last = pairs[k].col > last ? pairs[k].col : last;
  in->cols = pl_max(in->cols, (size_t)last + 1);
  if (in->cols > in->source->cols)
    pl_fail(in->err, PL_BAD_INPUT, AT_ROW "column %" PRIu32 " is out of range (%zu columns)",
            in->source->path, in->rows, in->offset, last, in->source->cols);
  else if (in->out)
    for (size_t k = 0; k < count; k++) pl_emit(in->out, in->rows, pairs[k].col, pairs[k].value);
}

static void read_row(reader *in) {
  uint32_t weight;
  if (!read_exactly(in, &weight, sizeof weight)) return;
  if (in->weights) in->weights[in->rows] = weight;
  if (in->source->row_weights && weight != in->source->row_weights[in->rows])
    pl_fail(in->err, PL_BAD_INPUT,
            AT_ROW "%" PRIu32 " entries, but the .rw.bin file or an earlier reading gave %" PRIu32,
            in->source->path, in->rows, in->offset, weight, in->source->row_weights[in->rows]);
  for (size_t left = weight, count; left && !in->err->status; left -= count) {
    pair pairs[PAIRS_AT_ONCE];
    count = pl_min(left, PAIRS_AT_ONCE);
    if (read_exactly(in, pairs, count * sizeof *pairs)) take_pairs(in, pairs, count);
  }
  in->offset += bytes_of_rows(&weight, 1);
  in->rows++;
}

static void read_rows(reader *in) {
  char buffer[STREAM_BUFFER];
  in->file = pl_input_open(in->source->path, in->err);
  if (!in->file) return;
  setvbuf(in->file, buffer, _IOFBF, sizeof buffer);
  if (fseeko(in->file, (off_t)in->offset, SEEK_SET))
    pl_fail_errno(in->err, PL_FAILED, in->source->path, "read");
  while (!in->err->status && in->rows != in->end_row &&
         ungetc(getc_unlocked(in->file), in->file) != EOF) {
    if (in->rows == in->source->rows)
      pl_fail(in->err, PL_BAD_INPUT, AT_ROW "the file goes on after the %zu rows expected",
              in->source->path, in->rows, in->offset, in->rows);
    else
      read_row(in);
  }
  if (ferror(in->file)) pl_fail_errno(in->err, PL_FAILED, in->source->path, "read");
  fclose(in->file);
}

static void read_expected_rows(reader *in) {
  read_rows(in);
  if (in->rows < pl_min(in->source->rows, in->end_row))
    pl_fail(in->err, PL_BAD_INPUT,
            AT_ROW "the file ends, but %zu rows are expected; is it truncated?", in->source->path,
            in->rows, in->offset, in->source->rows);
}

static void scan(const pl_source *source, pl_emitter *out) {
  reader in = {.source = source, .out = out, .err = out->err, .end_row = SIZE_MAX};
  if (source->row_weights) {
    in.rows = pl_min(out->first_row, source->rows);
    in.offset = bytes_of_rows(source->row_weights, in.rows);
    if (out->end_row < source->rows) in.end_row = out->end_row;
  }
  read_expected_rows(&in);
}

enum { NAME_BYTES = PATH_MAX + 16 };

/* Finds NAME.KIND.bin, or the same with .gz, beside NAME.bin or NAME.bin.gz. */
static bool find_beside(char name[NAME_BYTES], const char *path, const char *kind) {
  size_t length = strlen(path) - (pl_ends_with(path, ".gz") ? strlen(".gz") : 0);
  snprintf(name, NAME_BYTES, "%.*s", (int)length, path);
  if (!pl_ends_with(name, ".bin")) return false;
  for (int packed = 0; packed < 2; packed++) {
    snprintf(name, NAME_BYTES, "%.*s.%s.bin%s", (int)(length - strlen(".bin")), path, kind,
             packed ? ".gz" : "");
    if (!access(name, F_OK)) return true;
  }
  return false;
}

/* The number of weights in such a file; false if there is none. */
static bool count_weights(size_t *count, const char *path, const char *kind, pl_error *err) {
  char name[NAME_BYTES];
  if (!find_beside(name, path, kind)) return false;
  size_t bytes = pl_input_bytes(name);
  if (bytes % sizeof(uint32_t) || bytes / sizeof(uint32_t) > PL_MAX_DIMENSION)
    pl_fail(err, PL_BAD_INPUT, "%s: %zu bytes are not a list of 32-bit weights", name, bytes);
  *count = bytes / sizeof(uint32_t);
  return true;
}

static int compare_words(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Whether that many words follow, with no two alike in any stretch. */
static bool skip_distinct(FILE *file, size_t left) {
  for (size_t count; left; left -= count) {
    uint32_t words[PAIRS_AT_ONCE];
    count = pl_min(left, PAIRS_AT_ONCE);
    if (fread(words, sizeof *words, count, file) != count) return false;
    qsort(words, count, sizeof *words, compare_words);
    for (size_t k = 1; k < count; k++)
      if (words[k] == words[k - 1]) return false;
  }
  return true;
}

/* A factorisation's matrix has the same name, and only the columns of each row. Returns the number
 * of rows if the file reads as one, and otherwise 0, which a real one gives within a few rows. */
static size_t count_rows_over_gf2(const char *path) {
  pl_error ignored = {0};
  FILE *file = pl_input_open(path, &ignored);
  size_t rows = 0, entries = 0, got = 1;
  for (uint32_t weight; file && (got = fread(&weight, 1, sizeof weight, file)) == sizeof weight &&
                        skip_distinct(file, weight);
       rows++)
    entries += weight;
  if (file) fclose(file);
  return got || entries < pl_max(rows, 1) || ignored.status ? 0 : rows;
}

static pl_status refuse_gf2(const char *path, pl_error *err) {
  pl_error_clear(err);
  return pl_fail(
      err, PL_BAD_INPUT,
      "%s: row 0 (byte 0): columns without coefficients: this is a factorisation's matrix "
      "over GF(2), which is not supported",
      path);
}

pl_status pl_cado_open(pl_source *out, const char *path, const pl_dimensions *known,
                       pl_error *err) {
  *out = (pl_source){scan,
                     PL_MAX_DIMENSION,
                     PL_MAX_DIMENSION,
                     "CADO-NFS binary",
                     path,
                     .likely_entries = pl_input_likely_bytes(path) / sizeof(pair)};
  bool know_rows = count_weights(&out->rows, path, "rw", err);
  bool know_cols = count_weights(&out->cols, path, "cw", err);
  size_t bare_rows = known || err->status ? 0 : count_rows_over_gf2(path);
  if (bare_rows && (know_rows ? bare_rows == out->rows : bare_rows >= CONVINCING_ROWS))
    return refuse_gf2(path, err);
  if (know_rows && know_cols) return err->status;
  if (known) {
    out->rows = known->rows;
    out->cols = known->cols;
    return err->status;
  }

  reader in = {.source = out, .err = err, .end_row = SIZE_MAX};
  read_rows(&in);
  if (bare_rows && err->status == PL_BAD_INPUT) return refuse_gf2(path, err);
  if (!know_rows) out->rows = in.rows;
  if (!know_cols) out->cols = in.cols;
  return err->status;
}

bool pl_cado_is_binary(const pl_source *source) { return source->scan == scan; }

pl_status pl_cado_weigh_rows(const pl_source *source, uint32_t *weights, pl_error *err) {
  char name[NAME_BYTES];
  FILE *file = find_beside(name, source->path, "rw") ? pl_input_open(name, err) : NULL;
  bool listed = file && fread(weights, sizeof *weights, source->rows, file) == source->rows;
  if (file) fclose(file);
  if (!listed || bytes_of_rows(weights, source->rows) != pl_input_likely_bytes(source->path))
    read_expected_rows(
        &(reader){.source = source, .err = err, .end_row = SIZE_MAX, .weights = weights});
  return err->status;
}
