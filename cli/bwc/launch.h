/* A command as a list of words. No shell sees it, so file names stay text. */
#ifndef PL_CLI_BWC_LAUNCH_H
#define PL_CLI_BWC_LAUNCH_H

#include "base/memory.h"

/* Start it with its pool; free `words.items` at the end. */
typedef struct {
  pl_pool *pool;
  pl_list words;
} bwc_command;

/* Appends words, up to a NULL. */
void bwc_add(bwc_command *command, ...) __attribute__((sentinel));

/* Appends the words that spaces separate in the text, which may be NULL. */
void bwc_add_split(bwc_command *command, const char *text);

/* Prints it on standard output, quoted for a shell. */
void bwc_show(const bwc_command *command);

/* Runs it in place of this process; returns only after a failure. */
void bwc_become(bwc_command *command);

/* Runs an MPI launcher and returns its exit code. TERM and INT reach it as USR1, which it passes on
 * to the ranks; on those it would kill them, even while they save. */
int bwc_supervise(bwc_command *command);

#endif
