#include "cli/bwc/launch.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "cli/bwc/request.h"
#include "cli/signals.h"

/* USR1 would kill a launcher, or a rank, that is still starting. */
static const double STARTING_SECONDS = 5;
enum { POLL_MICROSECONDS = 50000 };

static void add_word(bwc_command *command, const char *word) {
  const char **slot = pl_list_push(&command->words, sizeof word, command->pool->device);
  if (slot) *slot = word;
}

void bwc_add(bwc_command *command, ...) {
  va_list args;
  va_start(args, command);
  for (const char *word; (word = va_arg(args, const char *));) add_word(command, word);
  va_end(args);
}

void bwc_add_split(bwc_command *command, const char *text) {
  char *rest = bwc_format(command->pool, "%s", text ? text : "");
  for (const char *word; (word = strsep(&rest, " \t\n"));)
    if (*word) add_word(command, word);
}

static void show_word(const char *word) {
  bool plain = *word;
  for (const char *c = word; *c; c++) plain &= isalnum((unsigned char)*c) || strchr("-_./,:@+", *c);
  if (!plain) putchar('\'');
  for (const char *c = word; *c; c++) *c == '\'' ? fputs("'\\''", stdout) : putchar(*c);
  if (!plain) putchar('\'');
}

void bwc_show(const bwc_command *command) {
  for (size_t i = 0; i < command->words.count; i++) {
    show_word(((const char **)command->words.items)[i]);
    putchar(i + 1 < command->words.count ? ' ' : '\n');
  }
  fflush(stdout);
}

void bwc_become(bwc_command *command) {
  pl_error *err = command->pool->device->err;
  add_word(command, NULL);
  if (err->status) return;
  char **words = command->words.items;
  execvp(*words, words);
  pl_fail_errno(err, PL_BAD_INPUT, *words, "run");
}

/* A process group of its own keeps the terminal's signals from it. It does not outlive us. */
static void detach(void) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0) dup2(nothing, STDIN_FILENO);
}

int bwc_supervise(bwc_command *command) {
  pl_error *err = command->pool->device->err;
  cli_signals_catch();
  double start = pl_now();
  pid_t launcher = fork();
  if (launcher < 0) return (int)pl_fail_errno(err, PL_FAILED, "the launcher", "start");
  if (!launcher) {
    detach();
    bwc_become(command);
    return (int)err->status;
  }
  int status = 0;
  for (bool told = false; !waitpid(launcher, &status, WNOHANG); usleep(POLL_MICROSECONDS))
    if (!told && cli_signalled() && pl_now() > start + STARTING_SECONDS)
      told = !kill(launcher, SIGUSR1);
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  return (int)pl_fail(err, PL_FAILED, "the launcher was killed: %s", strsignal(WTERMSIG(status)));
}
