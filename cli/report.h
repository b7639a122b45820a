/* --report: a run's summary in JSON. docs/command-line.md lists the fields. */
#ifndef PL_CLI_REPORT_H
#define PL_CLI_REPORT_H

#include "cli/args.h"

typedef struct {
  const cli_args *args;
  const pl_error *outcome;
  const pl_system *system;
  const pl_statistics *statistics;
  size_t vectors;
  double seconds;
} cli_report;

void cli_report_print(FILE *out, const cli_report *r);

#endif
