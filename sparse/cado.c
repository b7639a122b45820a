/* CADO-NFS's NAME.sparse.bin: each row is a count, then that many (column, coefficient) pairs. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "sparse/formats.h"
#include "sparse/text.h"

typedef struct {
  uint32_t col;
  int32_t value;
} pair;

enum { PAIRS_AT_ONCE = 1024, STREAM_BUFFER = 1 << 16 };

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

enum { NAME_BYTES = PATH_MAX + 8 };

/* The name NAME.KIND.bin, for a path NAME.bin; otherwise an empty one. */
static const char *beside(char name[NAME_BYTES], const char *path, const char *kind) {
  const char *ending = strrchr(path, '.');
  if (!ending || strcmp(ending, ".bin") != 0) return "";
  snprintf(name, NAME_BYTES, "%.*s.%s.bin", (int)(ending - path), path, kind);
  return name;
}

/* The number of weights in such a file; false if there is none. */
static bool count_weights(size_t *count, const char *path, const char *kind, pl_error *err) {
  char name[NAME_BYTES];
  struct stat info;
  if (stat(beside(name, path, kind), &info)) return false;
  size_t bytes = (size_t)info.st_size;
  if (bytes % sizeof(uint32_t) || bytes / sizeof(uint32_t) > PL_MAX_DIMENSION)
    pl_fail(err, PL_BAD_INPUT, "%s: %zu bytes are not a list of 32-bit weights", name, bytes);
  *count = bytes / sizeof(uint32_t);
  return true;
}

pl_status pl_cado_open(pl_source *out, const char *path, const pl_dimensions *known,
                       pl_error *err) {
  *out = (pl_source){scan,
                     PL_MAX_DIMENSION,
                     PL_MAX_DIMENSION,
                     "CADO-NFS binary",
                     path,
                     .likely_entries = pl_input_bytes(path) / sizeof(pair)};
  bool know_rows = count_weights(&out->rows, path, "rw", err);
  bool know_cols = count_weights(&out->cols, path, "cw", err);
  if (know_rows && know_cols) return err->status;
  if (known) {
    out->rows = known->rows;
    out->cols = known->cols;
    return err->status;
  }

  reader in = {.source = out, .err = err, .end_row = SIZE_MAX};
  read_rows(&in);
  if (!know_rows) out->rows = in.rows;
  if (!know_cols) out->cols = in.cols;
  return err->status;
}

bool pl_cado_is_binary(const pl_source *source) { return source->scan == scan; }

pl_status pl_cado_weigh_rows(const pl_source *source, uint32_t *weights, pl_error *err) {
  char name[NAME_BYTES];
  FILE *file = fopen(beside(name, source->path, "rw"), "rb");
  bool listed = file && fread(weights, sizeof *weights, source->rows, file) == source->rows;
  if (file) fclose(file);
  if (!listed || bytes_of_rows(weights, source->rows) != pl_input_bytes(source->path))
    read_expected_rows(
        &(reader){.source = source, .err = err, .end_row = SIZE_MAX, .weights = weights});
  return err->status;
}
