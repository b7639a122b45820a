/* planczos info. */
#include <inttypes.h>

#include "cli/commands.h"
#include "sparse/census.h"
#include "sparse/files.h"

static void print_weights(const char *name, const uint64_t *weight, size_t count) {
  uint64_t least = count ? UINT64_MAX : 0, most = 0, total = 0;
  size_t empty = 0;
  for (size_t i = 0; i < count; i++) {
    if (weight[i] < least) least = weight[i];
    if (weight[i] > most) most = weight[i];
    total += weight[i];
    empty += !weight[i];
  }
  printf("%s weight: min %" PRIu64 ", mean %.1f, max %" PRIu64 "\nempty %ss: %zu\n", name, least,
         count ? (double)total / (double)count : 0, most, name, empty);
}

static void print_info(const pl_matrix *m, const pl_field *f, const pl_census *c) {
  printf("format: %s\nrows: %zu\ncolumns: %zu\ndense columns: %zu\n", m->sparse.format,
         m->sparse.rows, m->sparse.cols, m->dense.cols);
  printf("nonzeros: %" PRIu64 "\n", c->units + c->small + c->large);
  print_weights("row", c->row_weight, m->sparse.rows);
  print_weights("column", c->col_weight, m->sparse.cols);
  printf("coefficients: %" PRIu64 " of +-1, %" PRIu64 " others of 32 bits, %" PRIu64 " larger\n",
         c->units, c->small, c->large);
  mpz_t view;
  if (f->words) gmp_printf("prime: %Zd\nprime bits: %zu\n", pl_field_view(f, view, f->p), f->bits);
}

void cli_info(cli_run *run) {
  if (run->world.rank) return;
  pl_device host;
  pl_device_open_cpu(&host, 1, &run->err);
  pl_pool pool = {.device = &host};
  pl_matrix m;
  pl_field f;
  pl_census sparse, dense; /* the second is taken only to check the file */
  if (!pl_matrix_open(&m, &f, run->args.operand, run->args.sm, run->args.prime, NULL, &run->err) &&
      !pl_census_take(&sparse, &pool, &(pl_matrix){.sparse = m.sparse}) &&
      !pl_census_take(&dense, &pool, &(pl_matrix){.sparse = m.dense}))
    print_info(&m, &f, &sparse);
  pl_pool_release(&pool);
  pl_device_close(&host);
}
