#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

pl_status pl_fail(pl_error *err, pl_status status, const char *format, ...) {
  if (err->status) return err->status;
  va_list args;
  va_start(args, format);
  vsnprintf(err->message, sizeof err->message, format, args);
  va_end(args);
  return err->status = status;
}

pl_status pl_fail_errno(pl_error *err, pl_status status, const char *path, const char *verb) {
  return pl_fail(err, status, "%s: cannot %s: %s", path, verb, strerror(errno));
}

void pl_error_clear(pl_error *err) {
  err->status = PL_OK;
  err->message[0] = '\0';
}
