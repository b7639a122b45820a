#include "mpi/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

/* An entry travels as its position, then its length in words with its sign, then those words. */
enum { CHUNK_WORDS = 1 << 17, LONGEST_ENTRY = 2 + PL_ELEMENT_WORDS };

typedef struct {
  const pl_grid *grid;
  pl_rows own;
  size_t first_row;
  uint64_t *chunk;
} shared_rows;

/* How far a rank has got through its entries of A or of S. */
typedef struct {
  const shared_rows *rows;
  bool dense;
  size_t row, entry;
} cursor;

static size_t row_start(const cursor *c, size_t row) {
  const pl_rows *own = &c->rows->own;
  return c->dense ? row * own->dense_columns : own->start[row];
}

static uint64_t *pack_entry(const cursor *c, uint64_t *out) {
  const pl_rows *own = &c->rows->own;
  size_t col = c->dense ? c->entry % own->dense_columns : own->indices[c->entry];
  *out++ = (c->rows->first_row + c->row) << 32 | col;
  if (!c->dense && own->values) {
    int64_t value = own->values[c->entry];
    *out++ = value < 0 ? (uint64_t)-1 : 1;
    *out++ = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    return out;
  }
  *out++ = own->words;
  memcpy(out, (c->dense ? own->dense_values : own->wide_values) + c->entry * own->words,
         own->words * sizeof *out);
  return out + own->words;
}

/* Returns the number of words; 0 once all entries have gone. */
static size_t pack(cursor *c) {
  uint64_t *chunk = c->rows->chunk, *out = chunk;
  for (; c->row < c->rows->own.count; c->row++) {
    c->entry = pl_max(c->entry, row_start(c, c->row));
    for (; c->entry < row_start(c, c->row + 1); c->entry++) {
      if (out + LONGEST_ENTRY > chunk + CHUNK_WORDS) return (size_t)(out - chunk);
      out = pack_entry(c, out);
    }
  }
  return (size_t)(out - chunk);
}

static void unpack(pl_emitter *out, const uint64_t *at, const uint64_t *end) {
  while (at < end && !out->err->status) {
    mpz_t view;
    mp_size_t length = (mp_size_t)at[1];
    pl_emit_mpz(out, at[0] >> 32, at[0] & UINT32_MAX, mpz_roinit_n(view, at + 2, length));
    at += 2 + labs(length);
  }
}

static void scan(const shared_rows *rows, bool dense, pl_emitter *out) {
  const pl_grid *grid = rows->grid;
  cursor c = {.rows = rows, .dense = dense};
  for (size_t root = 0; root < grid->ranks;) {
    size_t words = root == grid->rank ? pack(&c) : 0;
    pl_grid_broadcast_from(grid, root, &words, sizeof words);
    pl_grid_broadcast_from(grid, root, rows->chunk, words * sizeof *rows->chunk);
    unpack(out, rows->chunk, rows->chunk + words);
    root += !words;
  }
}

static void scan_sparse(const pl_source *source, pl_emitter *out) {
  scan(source->data, false, out);
}
static void scan_dense(const pl_source *source, pl_emitter *out) { scan(source->data, true, out); }

/* Returns the number of entries. */
static size_t check_rows(const pl_rows *own, pl_error *err) {
  if (!own->count) return 0;
  if (!own->start) return pl_fail(err, PL_BAD_INPUT, "the rows have no `start`"), 0;
  for (size_t row = 0; row < own->count; row++)
    if (own->start[row] > own->start[row + 1])
      return pl_fail(err, PL_BAD_INPUT, "start[%zu] lies before start[%zu]", row + 1, row), 0;

  size_t first = own->start[0], end = own->start[own->count];
  if (end > first && (!own->indices || !own->values == !own->wide_values))
    return pl_fail(err, PL_BAD_INPUT,
                   "the rows need `indices`, and either `values` or `wide_values`"),
           0;
  if (own->dense_columns && !own->dense_values)
    pl_fail(err, PL_BAD_INPUT, "the rows have dense columns, but no `dense_values`");
  if ((own->wide_values || own->dense_columns) && (!own->words || own->words > PL_ELEMENT_WORDS))
    pl_fail(err, PL_BAD_INPUT, "a value has 1 to %d words, not %zu", PL_ELEMENT_WORDS, own->words);
  for (size_t k = first; k < end && !err->status; k++)
    if (own->indices[k] >= own->columns)
      pl_fail(err, PL_BAD_INPUT, "indices[%zu] is %" PRIu32 ", out of range for %zu columns", k,
              own->indices[k], own->columns);
  return end - first;
}

pl_status pl_rows_open(pl_matrix *m, pl_pool *pool, const pl_grid *grid, const pl_rows *own) {
  enum { ROWS, ENTRIES };
  uint64_t totals[] = {[ROWS] = own->count, [ENTRIES] = check_rows(own, grid->err)};
  size_t first_row = pl_grid_before(grid, own->count),
         widths[] = {own->columns, own->dense_columns};
  pl_grid_add(grid->all, totals, PL_LENGTH(totals));
  if (!pl_grid_same(grid, widths, sizeof widths))
    pl_fail(grid->err, PL_BAD_INPUT, "the rows do not have as many columns as rank 0's");
  if (totals[ROWS] > PL_MAX_DIMENSION || own->columns > PL_MAX_DIMENSION ||
      own->dense_columns > PL_MAX_DIMENSION - own->columns)
    pl_fail(grid->err, PL_BAD_INPUT, "a matrix has at most 2^32 - 1 rows and columns");

  shared_rows *rows = pl_alloc(pool, PL_HOST, 1, sizeof *rows);
  uint64_t *chunk = pl_alloc(pool, PL_HOST, CHUNK_WORDS, sizeof *chunk);
  if (chunk) *rows = (shared_rows){grid, *own, first_row, chunk};
  pl_source source = {scan_sparse,         totals[ROWS], own->columns,    "rows",
                      "the caller's rows", rows,         totals[ENTRIES], .collective = true};
  *m = (pl_matrix){.sparse = source, .dense = source};
  m->dense.scan = scan_dense;
  m->dense.cols = own->dense_columns;
  return pl_grid_agree(grid);
}
