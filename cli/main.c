#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/signals.h"

static void (*const commands[CLI_NONE])(cli_run *) = {
    [CLI_KERNEL] = cli_solve, [CLI_SOLVE] = cli_solve, [CLI_VERIFY] = cli_verify,
    [CLI_INFO] = cli_info,    [CLI_GEN] = cli_gen,     [CLI_SELFTEST] = cli_selftest,
    [CLI_BENCH] = cli_bench,  [CLI_PLAN] = cli_plan,   [CLI_WALSH] = cli_walsh,
};

/* Help must work where MPI cannot start, so it asks the launcher's environment for the rank. */
static int describe(const cli_args *args) {
  const char *rank = getenv("PMIX_RANK");
  if (rank && strcmp(rank, "0") != 0) return PL_OK;
  if (args->help)
    cli_print_help(args->command);
  else
    printf("planczos %s (%s CUDA)\n", PL_VERSION, PL_CUDA ? "with" : "without");
  return fflush(stdout) ? PL_FAILED : PL_OK;
}

static void start_mpi(void) {
  if (!getenv("PMIX_RANK") && !getenv("PMI_RANK")) {
    /* With no launcher, Open MPI would start a daemon, which needs ssh, and probe every network. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
}

int main(int argc, char **argv) {
  static cli_run run;
  if (!cli_parse(&run.args, argc, argv, &run.err) && (run.args.help || run.args.version))
    return describe(&run.args);

  signal(SIGXFSZ, SIG_IGN);             /* a file size limit becomes a write error */
  mallopt(M_MMAP_THRESHOLD, 128 << 10); /* or glibc would keep freed arrays of up to 32 MB */
  if (run.args.command == CLI_KERNEL || run.args.command == CLI_SOLVE) cli_signals_catch();
  start_mpi();
  pl_grid_open(&run.world, MPI_COMM_WORLD, &run.err);
  if (!pl_grid_agree(&run.world)) commands[run.args.command](&run);
  if (fflush(stdout) || ferror(stdout))
    pl_fail_errno(&run.err, PL_FAILED, "standard output", "write");

  /* mpirun kills the rest once one rank exits with an error, so none may leave before this. */
  if (pl_grid_agree(&run.world) && !run.world.rank)
    fprintf(stderr, "planczos: %s\n", run.err.message);
  MPI_Barrier(run.world.all);
  pl_grid_close(&run.world);
  MPI_Finalize();
  return (int)run.err.status;
}
