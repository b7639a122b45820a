/* A status with its message. The first failure sticks, so a run of calls needs one check. */
#ifndef PL_BASE_ERROR_H
#define PL_BASE_ERROR_H

#include "planczos/status.h"

#define PL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { PL_MESSAGE_BYTES = 4608 }; /* a path of PATH_MAX, and a sentence */

typedef struct {
  pl_status status;
  char message[PL_MESSAGE_BYTES];
} pl_error;

/* Records a failure, unless one is there already. Returns the recorded status. */
pl_status pl_fail(pl_error *err, pl_status status, const char *format, ...) PL_PRINTF(3);

/* Records "PATH: cannot VERB: " and the text of errno. */
pl_status pl_fail_errno(pl_error *err, pl_status status, const char *path, const char *verb);

void pl_error_clear(pl_error *err);

#endif
