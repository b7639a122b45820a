/* The content of an input file, unpacked on the way if it is gzip's. */
#ifndef PL_SPARSE_INPUT_H
#define PL_SPARSE_INPUT_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* Opens a regular file, as input is read more than once; NULL on failure. Damaged gzip data
 * becomes a read error, and is recorded in `err`, which must outlive the stream. */
FILE *pl_input_open(const char *path, pl_error *err);

/* The length of the content, or 0. For gzip this reads the file; the second reads only its start,
 * and estimates the rest. */
uint64_t pl_input_bytes(const char *path);
uint64_t pl_input_likely_bytes(const char *path);

#endif
