#include "sparse/census.h"

void pl_census_count_small(void *self, const pl_entry *entries, size_t count) {
  pl_census *census = self;
  uint64_t units = 0;
  for (size_t k = 0; k < count; k++) {
    census->row_weight[entries[k].row]++;
    census->col_weight[entries[k].col]++;
    units += entries[k].value == 1 || entries[k].value == -1;
  }
  census->units += units;
  census->small += count - units;
}

void pl_census_count_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value) {
  (void)value;
  pl_census *census = self;
  census->row_weight[row]++;
  census->col_weight[col]++;
  census->large++;
}

void pl_census_begin(pl_census *census, pl_pool *pool, const pl_matrix *m) {
  *census = (pl_census){0};
  census->row_weight = pl_alloc(pool, PL_HOST, pl_matrix_rows(m), sizeof(uint64_t));
  census->col_weight = pl_alloc(pool, PL_HOST, pl_matrix_cols(m), sizeof(uint64_t));
}

pl_status pl_census_take(pl_census *census, pl_pool *pool, const pl_matrix *m) {
  pl_census_begin(census, pool, m);
  pl_matrix_scan(m, (pl_sink){pl_census_count_small, pl_census_count_large, .self = census},
                 pool->device->err);
  return pool->device->err->status;
}
