#include "sparse/strip.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/random.h"
#include "base/util.h"
#include "sparse/source.h"

typedef struct {
  pl_strip *strip;
  const pl_field *f;
  pl_device *host;
  size_t first_row;
  const pl_matrix *m;
} loader;

/* Checkpoints hold the hash, so it must not change. */
static inline void count_entry(const loader *in, uint32_t row, uint32_t col, uint64_t value) {
  in->strip->nonzeros += (in->m->transposed ? row : col) < in->m->sparse.cols;
  in->strip->hash += pl_random(pl_random(row, col), value);
}

/* Where the panel keeps that entry, or NULL. */
static inline pl_word *in_panel(const pl_panel *panel, uint32_t row, uint32_t col) {
  bool by_row = panel->direction == PL_FORWARD;
  size_t column = (by_row ? row : col) - panel->lines.first;
  return column < panel->lines.count ? pl_at(panel->values, by_row ? col : row, column) : NULL;
}

static void keep_large(const loader *in, uint32_t row, uint32_t col, const pl_word *value) {
  pl_word *dense = in_panel(&in->strip->panel, row, col);
  if (dense) {
    pl_field_add(in->f, dense, dense, value);
    return;
  }
  pl_position *position = pl_list_push(&in->strip->large, sizeof *position, in->host);
  pl_word *slot = pl_list_push(&in->strip->values, pl_field_bytes(in->f), in->host);
  if (!position || !slot) return;
  *position = (pl_position){row, col};
  pl_field_to_montgomery(in->f, slot, value);
}

/* An entry that would overdraw its row's or its column's budget joins the large class. */
static inline void keep_small(const loader *in, uint32_t row, uint32_t col, int32_t value) {
  uint32_t size = (uint32_t)labs(value);
  pl_weight *of_row = &in->strip->weight[PL_FORWARD][row],
            *of_col = &in->strip->weight[PL_TRANSPOSED][col];
  if (of_row->size + size > PL_SMALL_BUDGET || of_col->size + size > PL_SMALL_BUDGET) {
    pl_word element[PL_MAX_WORDS];
    pl_field_set_int(in->f, element, value);
    keep_large(in, row, col, element);
    return;
  }
  *of_row = (pl_weight){of_row->entries + 1, of_row->size + size};
  *of_col = (pl_weight){of_col->entries + 1, of_col->size + size};
  if (size > in->strip->largest_small) in->strip->largest_small = size;
  pl_entry *entry = pl_list_push(&in->strip->small, sizeof *entry, in->host);
  if (entry) *entry = (pl_entry){row, col, value};
}

static void take_small(void *self, const pl_entry *entries, size_t count) {
  const loader *in = self;
  for (size_t k = 0; k < count; k++) {
    size_t row = entries[k].row - in->first_row;
    if (row >= in->strip->rows) continue;
    count_entry(in, entries[k].row, entries[k].col, (uint64_t)entries[k].value);
    keep_small(in, (uint32_t)row, entries[k].col, entries[k].value);
  }
}

static bool fits_int32(const pl_field *f, const pl_word *a) {
  mpz_t view;
  return mpz_fits_sint_p(pl_field_view(f, view, a));
}

/* A large integer can be a small residue: p − 1 is kept as −1. */
static void take_large(void *self, uint32_t matrix_row, uint32_t col, mpz_srcptr integer) {
  const loader *in = self;
  if (matrix_row - in->first_row >= in->strip->rows) return;
  uint32_t row = (uint32_t)(matrix_row - in->first_row);
  pl_word value[PL_MAX_WORDS], negated[PL_MAX_WORDS];
  pl_field_set_mpz(in->f, value, integer);
  count_entry(in, matrix_row, col, pl_hash(value, pl_field_bytes(in->f), 0));
  pl_field_negate(in->f, negated, value);
  if (pl_field_is_zero(in->f, value)) return;
  if (fits_int32(in->f, value))
    keep_small(in, row, col, (int32_t)value[0]);
  else if (fits_int32(in->f, negated))
    keep_small(in, row, col, -(int32_t)negated[0]);
  else
    keep_large(in, row, col, value);
}

static void open_panel(pl_strip *strip, const pl_field *f, const pl_matrix *m, size_t first_row) {
  pl_panel *panel = &strip->panel;
  *panel = (pl_panel){PL_TRANSPOSED, .lines = {m->sparse.cols, m->dense.cols}};
  if (m->transposed) {
    size_t first = pl_clamp(m->sparse.cols, first_row, first_row + strip->rows) - first_row;
    *panel = (pl_panel){PL_FORWARD, .lines = {first, strip->rows - first}};
  }
  panel->values = pl_block_alloc(&strip->pool, PL_HOST, f,
                                 pl_strip_sources(strip, panel->direction), panel->lines.count);
}

pl_status pl_strip_load(pl_strip *strip, pl_device *host, const pl_field *f, const pl_matrix *m,
                        size_t first_row, size_t rows, bool dense_apart) {
  *strip = (pl_strip){.rows = rows, .cols = pl_matrix_cols(m), .pool = {.device = host}};
  for (pl_direction d = 0; d < PL_DIRECTIONS; d++)
    strip->weight[d] = pl_alloc(&strip->pool, PL_HOST, pl_strip_lines(strip, d), sizeof(pl_weight));
  if (dense_apart) open_panel(strip, f, m, first_row);
  loader in = {strip, f, host, first_row, m};
  pl_matrix_scan_rows(m, (pl_sink){take_small, take_large, .self = &in}, first_row, rows,
                      host->err);
  return host->err->status;
}

void pl_strip_free(pl_strip *strip) {
  pl_pool_release(&strip->pool);
  free(strip->small.items);
  free(strip->large.items);
  free(strip->values.items);
  *strip = (pl_strip){0};
}
