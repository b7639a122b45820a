#include "cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/util.h"
#include "cli/signals.h"
#include "cli/units.h"

enum { BAR_WIDTH = 20 };

/* Seconds between updates. A log's lines thin out as the run goes on. */
static const double BAR_INTERVAL = 0.2, FIRST_LOG_INTERVAL = 5, LAST_LOG_INTERVAL = 600;

static void take_bar_down(cli_progress *p) {
  if (p->bar_is_up) fputs("\r\033[K", p->stream);
  p->bar_is_up = false;
}

static void note(void *user, pl_note_kind kind, const char *text) {
  cli_progress *p = user;
  if (p->quiet && kind != PL_NOTE_WARNING) return;
  take_bar_down(p);
  fprintf(p->stream, "planczos: %s%s\n", kind == PL_NOTE_WARNING ? "warning: " : "", text);
}

static void show(cli_progress *p, const pl_statistics *s) {
  double done = (double)s->dimensions / (double)s->dimension_bound;
  double iterations_left = (double)(s->dimension_bound - s->dimensions) / (double)s->block;
  cli_label left = cli_duration(iterations_left * s->iteration_seconds / (double)s->iterations);
  if (p->terminal) {
    int filled = (int)(done * BAR_WIDTH);
    fprintf(p->stream, "\r[%.*s%*s] %5.1f%%  %.3g G/s  %s left\033[K", filled,
            "####################", BAR_WIDTH - filled, "", 100 * done, s->rate / 1e9, left.text);
    p->bar_is_up = true;
  } else {
    fprintf(p->stream, "planczos: iteration %" PRIu64 ", %.1f%%, %.3g G/s, %s left\n",
            s->iterations, 100 * done, s->rate / 1e9, left.text);
  }
  p->shown_at = s->iteration_seconds;
}

static bool step(void *user, const pl_statistics *s) {
  cli_progress *p = user;
  double interval = p->terminal
                        ? BAR_INTERVAL
                        : fmin(fmax(p->shown_at / 2, FIRST_LOG_INTERVAL), LAST_LOG_INTERVAL);
  if (!p->quiet && s->iteration_seconds >= p->shown_at + interval) show(p, s);
  return cli_signalled() || (p->max_iterations && s->iterations >= p->max_iterations);
}

void cli_progress_attach(cli_progress *progress, pl_options *options, bool quiet) {
  *progress = (cli_progress){.stream = stderr, .quiet = quiet, .terminal = isatty(STDERR_FILENO)};
  options->note = note;
  options->progress = step;
  options->user = progress;
}

void cli_progress_finish(cli_progress *p, const pl_statistics *s) {
  take_bar_down(p);
  if (!p->quiet && s->iterations)
    fprintf(p->stream, "planczos: %" PRIu64 " iteration%s in %s, %.3g G/s\n", s->iterations,
            pl_plural(s->iterations), cli_duration(s->iteration_seconds).text, s->rate / 1e9);
}
