/* SIGTERM, SIGINT and SIGUSR1 as a request to save and stop. */
#ifndef PL_CLI_SIGNALS_H
#define PL_CLI_SIGNALS_H

#include <stdbool.h>

/* On a terminal, a second interrupt ends the program at once. */
void cli_signals_catch(void);

bool cli_signalled(void);

#endif
