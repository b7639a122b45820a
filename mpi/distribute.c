#include "mpi/distribute.h"

#include "sparse/census.h"

/* The first row of strip `index`: the first whose middle is past that many shares of the weight. */
static size_t cut(const uint64_t *weight, size_t rows, size_t index, size_t strips) {
  if (index == strips) return rows;
  uint64_t total = 0, before = 0;
  for (size_t row = 0; row < rows; row++) total += weight[row];
  uint64_t target = total / strips * index + total % strips * index / strips;
  size_t row = 0;
  while (row < rows && before + weight[row] / 2 < target) before += weight[row++];
  return row;
}

pl_status pl_distribute(pl_strip *strip, size_t *first_row, const pl_grid *grid, pl_device *host,
                        const pl_field *f, const pl_matrix *m) {
  size_t rows = pl_matrix_rows(m), first = 0, end = rows;
  pl_pool pool = {.device = host};
  pl_census census;
  if (grid->s > 1 && !pl_census_take(&census, &pool, m)) {
    first = cut(census.row_weight, rows, grid->strip_index, grid->s);
    end = cut(census.row_weight, rows, grid->strip_index + 1, grid->s);
  }
  pl_pool_release(&pool);
  *first_row = first;
  return pl_strip_load(strip, host, f, m, first, end - first);
}
