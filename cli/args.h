/* The command line. */
#ifndef PL_CLI_ARGS_H
#define PL_CLI_ARGS_H

#include "base/error.h"
#include "planczos/planczos.h"

typedef enum {
  CLI_KERNEL,
  CLI_SOLVE,
  CLI_VERIFY,
  CLI_INFO,
  CLI_GEN,
  CLI_PLAN,
  CLI_SELFTEST,
  CLI_BENCH,
  CLI_WALSH,
  CLI_NONE
} cli_command;

enum { CLI_DEFAULT_BITS = 512 };

typedef struct {
  cli_command command;
  bool help, version;
  const char *operand; /* the input file, or the suite of benchmarks */
  const char *only, *sm, *rhs, *solution, *certificate, *plot, *prime, *output, *report;
  bool left, quiet, small, sbox, spectrum;
  size_t count, max_iterations; /* 0 is no limit */
  size_t rows, weight, bits;    /* of a generated matrix; 0 bits if not given */
  size_t ranks;
  double bandwidth, latency, disk, memory; /* for a plan: GB/s, µs, GB/s and GB; 0 if not given */
  pl_options options;
} cli_args;

/* PL_BAD_INPUT for bad usage. With --help or --version, the rest may be missing. */
pl_status cli_parse(cli_args *args, int argc, char **argv, pl_error *err);

const char *cli_command_name(cli_command command);

/* Describes that command, or for CLI_NONE the whole program. */
void cli_print_help(cli_command command);

#endif
