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
} reader;

#define AT_ROW "%s: row %zu (byte %" PRIu64 "): "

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
  for (size_t left = weight, count; left && !in->err->status; left -= count) {
    pair pairs[PAIRS_AT_ONCE];
    count = pl_min(left, PAIRS_AT_ONCE);
    if (read_exactly(in, pairs, count * sizeof *pairs)) take_pairs(in, pairs, count);
  }
  in->offset += sizeof weight + (uint64_t)weight * sizeof(pair);
  in->rows++;
}

static void read_rows(reader *in) {
  char buffer[STREAM_BUFFER];
  in->file = pl_input_open(in->source->path, in->err);
  if (!in->file) return;
  setvbuf(in->file, buffer, _IOFBF, sizeof buffer);
  while (!in->err->status && ungetc(getc_unlocked(in->file), in->file) != EOF) {
    if (in->rows == in->source->rows)
      pl_fail(in->err, PL_BAD_INPUT, AT_ROW "the file goes on after the %zu rows expected",
              in->source->path, in->rows, in->offset, in->rows);
    else
      read_row(in);
  }
  if (ferror(in->file)) pl_fail_errno(in->err, PL_FAILED, in->source->path, "read");
  fclose(in->file);
}

static void scan(const pl_source *source, pl_emitter *out) {
  reader in = {.source = source, .out = out, .err = out->err};
  read_rows(&in);
  if (in.rows < source->rows)
    pl_fail(in.err, PL_BAD_INPUT,
            AT_ROW "the file ends, but %zu rows are expected; is it truncated?", source->path,
            in.rows, in.offset, source->rows);
}

/* The number of weights in the file NAME.KIND.bin beside NAME.bin; false if there is none. */
static bool count_weights(size_t *count, const char *path, const char *kind, pl_error *err) {
  const char *ending = strrchr(path, '.');
  if (!ending || strcmp(ending, ".bin") != 0) return false;
  char name[PATH_MAX + 8];
  snprintf(name, sizeof name, "%.*s.%s.bin", (int)(ending - path), path, kind);
  struct stat info;
  if (stat(name, &info)) return false;
  size_t bytes = (size_t)info.st_size;
  if (bytes % sizeof(uint32_t) || bytes / sizeof(uint32_t) > PL_MAX_DIMENSION)
    pl_fail(err, PL_BAD_INPUT, "%s: %zu bytes are not a list of 32-bit weights", name, bytes);
  *count = bytes / sizeof(uint32_t);
  return true;
}

pl_status pl_cado_open(pl_source *out, const char *path, pl_error *err) {
  *out = (pl_source){scan,
                     PL_MAX_DIMENSION,
                     PL_MAX_DIMENSION,
                     "CADO-NFS binary",
                     path,
                     .likely_entries = pl_input_bytes(path) / sizeof(pair)};
  bool know_rows = count_weights(&out->rows, path, "rw", err);
  bool know_cols = count_weights(&out->cols, path, "cw", err);
  if (know_rows && know_cols) return err->status;

  reader in = {.source = out, .err = err};
  read_rows(&in);
  if (!know_rows) out->rows = in.rows;
  if (!know_cols) out->cols = in.cols;
  return err->status;
}
