/* planczos selftest: a table of checks by widths. Under mpirun, every rank tests its own device. */
#include "base/util.h"
#include "cli/commands.h"
#include "cli/selftest/trial.h"

enum { WIDTH_STEP = 128, WIDTHS = PL_MAX_BITS / WIDTH_STEP, NAME_WIDTH = 20 };

typedef struct {
  const char *name;
  check_fn *run;
  enum { EACH_PRIME, EACH_WIDTH, ONCE } runs;
} check;

static const check checks[] = {
    {"diagonal", check_scale, EACH_PRIME},
    {"sum of blocks", check_sum, EACH_PRIME},
    {"update, naive", check_update_naive, EACH_PRIME},
    {"update, Winograd", check_update_winograd, EACH_PRIME},
    {"update, tensor", check_update_tensor, EACH_PRIME},
    {"Gram, naive", check_gram_naive, EACH_PRIME},
    {"Gram, Winograd", check_gram_winograd, EACH_PRIME},
    {"Gram, tensor", check_gram_tensor, EACH_PRIME},
    {"LU and rank", check_lu, EACH_PRIME},
    {"LU, inverse", check_lu_inverse, EACH_PRIME},
    {"LU, solve", check_lu_solve, EACH_PRIME},
    {"sparse A X", check_forward, EACH_PRIME},
    {"sparse A^T Y", check_transposed, EACH_PRIME},
    {"kernel", check_kernel, EACH_WIDTH},
    {"left kernel", check_left_kernel, EACH_WIDTH},
    {"solve", check_solve, EACH_WIDTH},
    {"inconsistent", check_inconsistent, EACH_WIDTH},
    {"Walsh mod p", check_walsh_field, EACH_PRIME},
    {"NTT", check_ntt, EACH_WIDTH},
    {"Walsh", check_walsh, ONCE},
    {"FFT", check_fft, ONCE},
    {"sort", check_sort, ONCE},
};

/* The last round saturates the largest prime. True if no rank found a mismatch. */
static bool run_check(pl_context *context, const check *c, const pl_field *primes) {
  bool mismatch = false;
  for (size_t round = 0; round <= (c->runs == EACH_PRIME ? TRIAL_PRIMES : 0); round++) {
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

typedef struct {
  size_t good, wrong;
} tally;

/* `table` is NULL on the ranks that do not print. */
static void run_row(pl_context *context, FILE *table, const check *c,
                    pl_field primes[WIDTHS][TRIAL_PRIMES], tally *cells) {
  if (table) fprintf(table, "\n%-*s", NAME_WIDTH, c->name);
  for (size_t w = 0; w < (c->runs == ONCE ? 1 : WIDTHS) && !context->err.status; w++) {
    bool good = run_check(context, c, primes[w]);
    pl_grid_agree(&context->grid);
    ++*(good ? &cells->good : &cells->wrong);
    if (table) fprintf(table, "%6s", good ? "ok" : "FAIL");
  }
}

static tally run_table(pl_context *context, FILE *table) {
  pl_field primes[WIDTHS][TRIAL_PRIMES];
  if (table) fprintf(table, "%-*s", NAME_WIDTH, "bits");
  for (size_t w = 0; w < WIDTHS; w++) {
    for (size_t i = 0; i < TRIAL_PRIMES; i++) trial_prime(&primes[w][i], (w + 1) * WIDTH_STEP, i);
    if (table) fprintf(table, "%6zu", (w + 1) * WIDTH_STEP);
  }
  tally cells = {0};
  for (const check *c = checks; c < checks + PL_LENGTH(checks) && !context->err.status; c++)
    run_row(context, table, c, primes, &cells);
  if (table) fputc('\n', table);
  return cells;
}

void cli_selftest(cli_run *run) {
  pl_context *context;
  if (!cli_create_silent_context(run, &context)) {
    FILE *table = run->world.rank ? NULL : stdout;
    tally cells = run_table(context, table);
    if (!cli_adopt(run, context, context->err.status) && table)
      fprintf(table, "%s: %zu checks ok, %zu wrong\n", context->device.name, cells.good,
              cells.wrong);
    if (cells.wrong)
      pl_fail(&run->err, PL_WRONG, "the selftest found a mismatch (seed %zu)",
              (size_t)run->args.options.seed);
  }
  pl_context_free(context);
}
