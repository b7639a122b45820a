#include "cli/info/portrait.h"

#include <stdlib.h>

#include "base/machine.h"
#include "base/random.h"
#include "base/util.h"

/* A column's product with a random vector, so the order and the splitting of entries do not matter.
 * Two that differ have the same with a probability near 2^−64. */
typedef struct portrait_print {
  unsigned __int128 sum;
  size_t col;
} print;

/* Large values are taken mod a prime that no user would pick. */
static const unsigned long PRINT_MODULUS = 0x6a09e667f3bcc91d;

static void take(portrait *p, uint32_t row, uint32_t col, int64_t value) {
  p->prints[col].sum += (unsigned __int128)((__int128)value * pl_random(0, row));
  p->cells[row / p->side][col / p->side]++;
}

static void take_small(void *self, const pl_entry *entries, size_t count) {
  portrait *p = self;
  pl_census_count_small(&p->census, entries, count);
  for (size_t k = 0; k < count; k++) take(p, entries[k].row, entries[k].col, entries[k].value);
}

static void take_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value) {
  portrait *p = self;
  pl_census_count_large(&p->census, row, col, value);
  take(p, row, col, mpz_sgn(value) * (int64_t)mpz_tdiv_ui(value, PRINT_MODULUS));
}

static int by_sum(const void *a, const void *b) {
  const print *x = a, *y = b;
  if (x->sum != y->sum) return x->sum < y->sum ? -1 : 1;
  return (x->col > y->col) - (x->col < y->col);
}

static void find_repeats(portrait *p) {
  size_t count = 0;
  for (size_t col = 0; col < p->source->cols; col++)
    if (p->prints[col].sum) p->prints[count++] = (print){p->prints[col].sum, col};
  qsort(p->prints, count, sizeof *p->prints, by_sum);
  for (size_t k = 1; k < count; k++) {
    if (p->prints[k].sum != p->prints[k - 1].sum) continue;
    if (!p->repeats++ || p->prints[k].col < p->copy)
      p->copy = p->prints[k].col, p->original = p->prints[k - 1].col;
  }
}

pl_status portrait_take(portrait *p, pl_pool *pool, const pl_source *source) {
  pl_error *err = pool->device->err;
  pl_matrix m = {.sparse = *source};
  size_t rows = source->rows, cols = source->cols;
  if ((rows + cols) * sizeof(uint64_t) + cols * sizeof(print) > pl_machine_share_bytes(1) / 2)
    return pl_fail(err, PL_FAILED,
                   "%s: out of memory: %zu x %zu is more than this machine can hold", source->path,
                   rows, cols);
  *p = (portrait){source, .side = pl_max(pl_ceil_div(pl_max(rows, cols), PORTRAIT_CELLS), 1)};
  pl_census_begin(&p->census, pool, &m);
  p->cells = pl_alloc(pool, PL_HOST, PORTRAIT_CELLS, sizeof *p->cells);
  p->prints = pl_alloc(pool, PL_HOST, cols, sizeof *p->prints);
  pl_matrix_scan(&m, (pl_sink){take_small, take_large, .self = p}, err);
  if (!err->status) find_repeats(p);
  return err->status;
}
