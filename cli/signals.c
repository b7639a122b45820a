#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool signalled; /* any thread may get the signal */

static void take_note(int number) {
  (void)number;
  signalled = true;
}

void cli_signals_catch(void) {
  struct sigaction action = {.sa_handler = take_note, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  if (isatty(STDERR_FILENO)) action.sa_flags |= (int)SA_RESETHAND;
  sigaction(SIGINT, &action, NULL);
}

bool cli_signalled(void) { return signalled; }
