/* Files that are written whole or not at all: out of sight, synced, then renamed into place.
 * A symbolic link is followed. A device or a pipe is written directly. */
#ifndef PL_BASE_OUTPUT_H
#define PL_BASE_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

typedef struct {
  FILE *stream;
  const char *path;
  char target[PATH_MAX];    /* `path` with links resolved */
  char temporary[PATH_MAX]; /* empty when writing directly */
  bool nameless;            /* the file takes its temporary name only once it is complete */
} pl_output;

/* PL_BAD_INPUT if `path` could not be written now. Leaves nothing behind. */
pl_status pl_output_probe(const char *path, pl_error *err);

/* A NULL path means standard output. `path` must outlive `out`. */
pl_status pl_output_open(pl_output *out, const char *path, pl_error *err);

/* Records any write that has failed. For files that must all be complete before one appears. */
pl_status pl_output_flush(pl_output *out, pl_error *err);

/* Puts the file in place, or removes it if `err` is set or a write has failed. Harmless on an
 * output that failed to open. */
pl_status pl_output_close(pl_output *out, pl_error *err);

#endif
