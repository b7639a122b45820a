/* planczos selftest: a table of checks by widths. Under mpirun, every rank tests its own device. */
#include "base/util.h"
#include "cli/commands.h"
#include "cli/selftest/trial.h"

enum { WIDTH_STEP = 128, WIDTHS = PL_MAX_BITS / WIDTH_STEP, NAME_WIDTH = 20 };

typedef struct {
  const char *name;
  check_fn *run;
  bool whole_solve; /* run once for each width, not for each prime and with saturated values */
} check;

static const check checks[] = {
    {"diagonal", check_scale, false},
    {"sum of blocks", check_sum, false},
    {"update, naive", check_update_naive, false},
    {"update, Winograd", check_update_winograd, false},
    {"update, tensor", check_update_tensor, false},
    {"Gram, naive", check_gram_naive, false},
    {"Gram, Winograd", check_gram_winograd, false},
    {"Gram, tensor", check_gram_tensor, false},
    {"LU and rank", check_lu, false},
    {"LU, inverse", check_lu_inverse, false},
    {"LU, solve", check_lu_solve, false},
    {"sparse A X", check_forward, false},
    {"sparse A^T Y", check_transposed, false},
    {"kernel", check_kernel, true},
    {"left kernel", check_left_kernel, true},
    {"solve", check_solve, true},
    {"inconsistent", check_inconsistent, true},
};

/* The last round saturates the largest prime. True if no rank found a mismatch. */
static bool run_check(pl_context *context, const check *c, const pl_field *primes) {
  bool mismatch = false;
  for (size_t round = 0; round <= (c->whole_solve ? 0 : TRIAL_PRIMES); round++) {
    trial t = {.context = context,
               .backend = context->backend,
               .field = primes[round % TRIAL_PRIMES],
               .pool = {.device = &context->device},
               .random = {.key = pl_random(context->options.seed, round)},
               .saturated = round == TRIAL_PRIMES};
    mismatch |= !c->run(&t);
    pl_pool_release(&t.pool);
  }
  pl_grid_any(&context->grid, &mismatch, 1);
  return !mismatch;
}

/* Returns the number of cells that failed. `table` is NULL on the ranks that do not print. */
static size_t run_table(pl_context *context, FILE *table) {
  pl_field primes[WIDTHS][TRIAL_PRIMES];
  if (table) fprintf(table, "%-*s", NAME_WIDTH, "bits");
  for (size_t w = 0; w < WIDTHS; w++) {
    for (size_t i = 0; i < TRIAL_PRIMES; i++) trial_prime(&primes[w][i], (w + 1) * WIDTH_STEP, i);
    if (table) fprintf(table, "%6zu", (w + 1) * WIDTH_STEP);
  }
  size_t failed = 0;
  for (const check *c = checks; c < checks + PL_LENGTH(checks) && !context->err.status; c++) {
    if (table) fprintf(table, "\n%-*s", NAME_WIDTH, c->name);
    for (size_t w = 0; w < WIDTHS && !context->err.status; w++) {
      bool good = run_check(context, c, primes[w]);
      pl_grid_agree(&context->grid);
      failed += !good;
      if (table) fprintf(table, "%6s", good ? "ok" : "FAIL");
    }
  }
  if (table) fputc('\n', table);
  return failed;
}

void cli_selftest(cli_run *run) {
  pl_context *context;
  if (!cli_create_silent_context(run, &context)) {
    FILE *table = run->world.rank ? NULL : stdout;
    size_t failed = run_table(context, table);
    if (!cli_adopt(run, context, context->err.status) && table)
      fprintf(table, "%s: %zu checks ok, %zu wrong\n", context->device.name,
              PL_LENGTH(checks) * WIDTHS - failed, failed);
    if (failed)
      pl_fail(&run->err, PL_WRONG, "the selftest found a mismatch (seed %zu)",
              (size_t)run->args.options.seed);
  }
  pl_context_free(context);
}
