/* planczos gen. */
#include "base/output.h"
#include "cli/commands.h"
#include "field/prime.h"
#include "sparse/model.h"
#include "sparse/vectors.h"

enum { SPARSE, DENSE, KERNEL, FILES };

static pl_status choose_field(pl_field *f, const cli_args *args, pl_error *err) {
  if (args->prime && args->bits)
    return pl_fail(err, PL_BAD_INPUT, "give --prime or --bits, not both");
  if (args->prime) return pl_field_parse(f, args->prime, err);
  pl_model_prime(f, args->bits ? args->bits : CLI_DEFAULT_BITS, args->options.seed);
  return PL_OK;
}

static void write_files(pl_model *model, const char *prefix, pl_error *err) {
  static const char *const endings[FILES] = {".sparse.bin", ".sm", ".kernel.txt"};
  char paths[FILES][PATH_MAX + 16];
  pl_output out[FILES] = {0};
  for (size_t i = 0; i < FILES; i++) {
    snprintf(paths[i], sizeof paths[i], "%s%s", prefix, endings[i]);
    if (!pl_output_probe(paths[i], err)) pl_output_open(&out[i], paths[i], err);
  }
  if (!err->status) {
    pl_model_write(model, out[SPARSE].stream, out[DENSE].stream);
    pl_vectors_print(out[KERNEL].stream, model->f, model->kernel);
  }
  for (size_t i = 0; i < FILES; i++) pl_output_flush(&out[i], err);
  for (size_t i = 0; i < FILES; i++) pl_output_close(&out[i], err);
}

void cli_gen(cli_run *run) {
  const cli_args *args = &run->args;
  pl_field f;
  if (run->world.rank || choose_field(&f, args, &run->err)) return;
  pl_device host;
  pl_device_open_cpu(&host, 1, &run->err);
  pl_pool pool = {.device = &host};
  pl_model model;
  if (!pl_model_init(&model, &pool, &f, args->rows, args->weight, args->options.seed))
    write_files(&model, args->output, &run->err);
  if (!run->err.status && !args->quiet)
    fprintf(stderr, "planczos: wrote %s.sparse.bin, .sm and .kernel.txt\n", args->output);
  pl_pool_release(&pool);
  pl_device_close(&host);
}
