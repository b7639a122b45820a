/* The commands. Each runs on every rank and leaves its outcome in `err`; main then settles on one
 * status and prints one message. */
#ifndef PL_CLI_COMMANDS_H
#define PL_CLI_COMMANDS_H

#include "cli/args.h"
#include "mpi/grid.h"

typedef struct {
  cli_args args;
  pl_grid world;
  pl_error err;
} cli_run;

void cli_solve(cli_run *run); /* kernel, too */
void cli_verify(cli_run *run);
void cli_info(cli_run *run);
void cli_gen(cli_run *run);
void cli_plan(cli_run *run);
void cli_selftest(cli_run *run);
void cli_bench(cli_run *run);
void cli_walsh(cli_run *run);

/* A context that says which device it chose, and nothing after that. Free it even if this fails. */
pl_status cli_create_silent_context(cli_run *run, pl_context **context);

/* Finds out now, not after the work, whether the outputs can be written without losing an input. */
void cli_check_outputs(const cli_args *args, pl_error *err);

/* Takes over the outcome of a library call, and returns it. */
static inline pl_status cli_adopt(cli_run *run, const pl_context *context, pl_status status) {
  return status ? pl_fail(&run->err, status, "%s", pl_context_message(context)) : PL_OK;
}

#endif
