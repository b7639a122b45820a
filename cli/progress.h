/* Messages and progress on standard error: a bar on a terminal, a line now and then in a log. */
#ifndef PL_CLI_PROGRESS_H
#define PL_CLI_PROGRESS_H

#include "planczos/planczos.h"

typedef struct {
  FILE *stream;
  bool quiet;    /* warnings only */
  bool terminal; /* draw a bar */
  bool bar_is_up;
  double shown_at;         /* in seconds of iterating */
  uint64_t max_iterations; /* 0 is no limit */
} cli_progress;

/* Points the options' callbacks at `progress`. */
void cli_progress_attach(cli_progress *progress, pl_options *options, bool quiet);

/* Takes the bar down and, if there were iterations, sums them up. */
void cli_progress_finish(cli_progress *progress, const pl_statistics *statistics);

#endif
