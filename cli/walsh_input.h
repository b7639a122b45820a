/* The files that `planczos walsh` reads. docs/primitives.md describes them. */
#ifndef PL_CLI_WALSH_INPUT_H
#define PL_CLI_WALSH_INPUT_H

#include "base/memory.h"

/* Appends a truth table's entries to `values` as bytes, or an S-box's as uint32_t. They are a power
 * of two in number, and at least two. Failures go to the host's error. */
pl_status cli_read_function(pl_list *values, const char *path, bool is_sbox, pl_device *host);

#endif
