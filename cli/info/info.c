/* planczos info. */
#include <inttypes.h>

#include "base/output.h"
#include "cli/commands.h"
#include "cli/info/portrait.h"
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

static void print_info(const pl_matrix *m, const pl_field *f, const portrait *p) {
  const pl_census *c = &p->census;
  printf("format: %s\nrows: %zu\ncolumns: %zu\ndense columns: %zu\n", m->sparse.format,
         m->sparse.rows, m->sparse.cols, m->dense.cols);
  printf("nonzeros: %" PRIu64 "\n", pl_census_entries(c));
  print_weights("row", c->row_weight, m->sparse.rows);
  print_weights("column", c->col_weight, m->sparse.cols);
  printf("repeated columns: %zu\n", p->repeats);
  if (p->repeats)
    printf("first repeat: column %zu equals column %zu, counting from 1\n", p->copy + 1,
           p->original + 1);
  printf("coefficients: %" PRIu64 " of +-1, %" PRIu64 " others of 32 bits, %" PRIu64 " larger\n",
         c->units, c->small, c->large);
  mpz_t view;
  if (f->words) gmp_printf("prime: %Zd\nprime bits: %zu\n", pl_field_view(f, view, f->p), f->bits);
}

static void write_plot(const char *path, const portrait *p, pl_error *err) {
  pl_output out;
  if (!pl_output_open(&out, path, err)) portrait_draw(out.stream, p);
  pl_output_close(&out, err);
}

void cli_info(cli_run *run) {
  if (run->world.rank) return;
  const cli_args *args = &run->args;
  pl_device host;
  pl_device_open_cpu(&host, 1, &run->err);
  pl_pool pool = {.device = &host};
  pl_matrix m;
  pl_field f;
  portrait p;
  cli_check_outputs(args, &run->err);
  if (!run->err.status &&
      !pl_matrix_open(&m, &f, args->operand, args->sm, args->prime, NULL, &run->err) &&
      !portrait_take(&p, &pool, &m.sparse) && !pl_source_check(&m.dense, &run->err)) {
    print_info(&m, &f, &p);
    if (args->plot) write_plot(args->plot, &p, &run->err);
  }
  pl_pool_release(&pool);
  pl_device_close(&host);
}
