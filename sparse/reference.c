#include "sparse/reference.h"

#include <stdlib.h>

#include "field/vector.h"

/* Threads take turns at runs of this many rows, so that no two touch one sum. */
enum { ROWS_IN_A_RUN = 8 };

typedef struct {
  const pl_field *f;
  pl_block x;
  size_t first_row, rows;
  size_t threads;
  mpz_t *sums; /* rows × x.cols */
} product;

static void subtract_entry(const product *p, size_t row, size_t col, mpz_srcptr value) {
  for (size_t j = 0; j < p->x.cols; j++) {
    mpz_t view;
    mpz_submul(p->sums[row * p->x.cols + j], value, pl_field_view(p->f, view, pl_at(p->x, col, j)));
  }
}

static void subtract_small(void *self, const pl_entry *entries, size_t count) {
  const product *p = self;
  uint32_t threads = count > PL_PARALLEL_WORK ? (uint32_t)p->threads : 1;
#pragma omp parallel for num_threads(threads)
  for (uint32_t turn = 0; turn < threads; turn++) {
    mpz_t value;
    mpz_init(value);
    for (size_t k = 0; k < count; k++) {
      size_t row = entries[k].row - p->first_row;
      if (row >= p->rows || (uint32_t)row / ROWS_IN_A_RUN % threads != turn) continue;
      mpz_set_si(value, entries[k].value);
      subtract_entry(p, row, entries[k].col, value);
    }
    mpz_clear(value);
  }
}

static void subtract_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value) {
  const product *p = self;
  if (row - p->first_row < p->rows) subtract_entry(p, row - p->first_row, col, value);
}

pl_status pl_reference_submul(pl_device *host, const pl_field *f, pl_block out, size_t first_row,
                              const pl_matrix *m, pl_block x) {
  pl_pool pool = {.device = host};
  size_t count = out.rows * out.cols;
  product p = {f,
               x,
               first_row,
               out.rows,
               (size_t)host->threads,
               pl_alloc(&pool, PL_HOST, count, sizeof(mpz_t))};
  mpz_t view;
  for (size_t i = 0; p.sums && i < count; i++)
    mpz_init_set(p.sums[i], pl_field_view(f, view, pl_at(out, 0, i)));
  pl_matrix_scan_rows(m, (pl_sink){subtract_small, subtract_large, .self = &p}, first_row, out.rows,
                      host->err);
  for (size_t i = 0; p.sums && i < count; i++) {
    pl_field_set_mpz(f, pl_at(out, 0, i), p.sums[i]);
    mpz_clear(p.sums[i]);
  }
  pl_pool_release(&pool);
  return host->err->status;
}

void pl_reference_dot(const pl_field *f, pl_word *out, pl_block a, size_t a_col, pl_block b,
                      size_t b_col) {
  mpz_t sum, x, y;
  mpz_init(sum);
  for (size_t i = 0; i < a.rows; i++)
    mpz_addmul(sum, pl_field_view(f, x, pl_at(a, i, a_col)),
               pl_field_view(f, y, pl_at(b, i, b_col)));
  pl_field_set_mpz(f, out, sum);
  mpz_clear(sum);
}

void pl_reference_scale(const pl_field *f, pl_block b, const uint32_t *diagonal) {
  mpz_t unit, scaled, view;
  mpz_inits(unit, scaled, NULL);
  mpz_setbit(unit, 64);
  mpz_invert(unit, unit, pl_field_view(f, view, f->p));
  for (size_t i = 0; i < b.rows * b.cols; i++) {
    mpz_mul(scaled, pl_field_view(f, view, pl_at(b, 0, i)), unit);
    mpz_mul_ui(scaled, scaled, diagonal[i / b.cols]);
    pl_field_set_mpz(f, pl_at(b, 0, i), scaled);
  }
  mpz_clears(unit, scaled, NULL);
}
