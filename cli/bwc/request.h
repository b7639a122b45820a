/* bwc.pl's arguments, as far as they mean something to a Lanczos solver. */
#ifndef PL_CLI_BWC_REQUEST_H
#define PL_CLI_BWC_REQUEST_H

#include <stdbool.h>

#include "base/memory.h"

typedef struct {
  bool help, dry_run, left;
  const char *matrix, *rhs, *prime, *wdir, *seed;
  const char *hosts, *hostfile, *mpiexec, *mpi_extra_args, *precmd;
  size_t threads, ranks; /* 0 if not given */
} bwc_request;

/* PL_BAD_INPUT for what planczos cannot do. New text lives in the pool. */
pl_status bwc_parse(bwc_request *request, pl_pool *pool, char **argv);

/* Text that lives in the pool; "" after a failure. */
char *bwc_format(pl_pool *pool, const char *format, ...) PL_PRINTF(2);

#endif
