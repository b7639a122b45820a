#include "mpi/distribute.h"

#include "sparse/census.h"
#include "sparse/formats.h"

pl_status pl_distribute_index(pl_source *source, pl_pool *pool, const pl_grid *grid) {
  if (grid->ranks == 1 || !pl_cado_is_binary(source)) return PL_OK;
  uint32_t *weights = pl_alloc(pool, PL_HOST, source->rows, sizeof *weights);
  if (weights && !grid->rank) pl_cado_weigh_rows(source, weights, grid->err);
  if (pl_grid_agree(grid)) return grid->err->status;
  pl_grid_broadcast(grid, weights, source->rows * sizeof *weights);
  source->row_weights = weights;
  return PL_OK;
}

/* The nonzeros in each row of M; NULL after a failure. */
static const uint64_t *weigh_rows(pl_pool *pool, const pl_matrix *m) {
  if (m->transposed || !m->sparse.row_weights) {
    pl_census census;
    return pl_census_take(&census, pool, m) ? NULL : census.row_weight;
  }
  uint64_t *weight = pl_alloc(pool, PL_HOST, m->sparse.rows, sizeof *weight);
  for (size_t row = 0; weight && row < m->sparse.rows; row++)
    weight[row] = m->sparse.row_weights[row] + m->dense.cols;
  return weight;
}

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
                        const pl_field *f, const pl_matrix *m, bool dense_apart) {
  size_t rows = pl_matrix_rows(m), first = 0, end = rows;
  pl_pool pool = {.device = host};
  const uint64_t *weight = grid->s > 1 ? weigh_rows(&pool, m) : NULL;
  if (weight) {
    first = cut(weight, rows, grid->strip_index, grid->s);
    end = cut(weight, rows, grid->strip_index + 1, grid->s);
  }
  pl_pool_release(&pool);
  *first_row = first;
  return pl_strip_load(strip, host, f, m, first, end - first, dense_apart);
}
