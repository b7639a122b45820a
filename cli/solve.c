/* planczos kernel, solve and verify. */
#include <stdlib.h>
#include <unistd.h>

#include "base/enumerate.h"
#include "base/output.h"
#include "base/util.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/report.h"

typedef struct {
  cli_progress progress;
  pl_context *context;
  pl_system *system;
  pl_vectors *b, *x, *u;
} job;

static pl_status open_job(cli_run *run, job *j, bool quiet) {
  const cli_args *args = &run->args;
  pl_options options = args->options;
  cli_progress_attach(&j->progress, &options, quiet || run->world.rank);
  j->progress.max_iterations = args->max_iterations;
  pl_status status = pl_context_create(&j->context, run->world.all, &options);
  if (!status)
    status = pl_system_open(j->context, &j->system, args->operand, args->sm, args->prime,
                            args->left ? PL_LEFT : PL_RIGHT);
  if (!status && args->rhs)
    status = pl_vectors_read(j->system, &j->b, args->rhs, PL_RIGHT_HAND_SIDES);
  return cli_adopt(run, j->context, status);
}

static void close_job(job *j) {
  pl_vectors_free(j->u);
  pl_vectors_free(j->x);
  pl_vectors_free(j->b);
  pl_system_free(j->system);
  pl_context_free(j->context);
}

static pl_status write_to(const char *path, const pl_vectors *x, pl_error *err) {
  pl_output out;
  if (!pl_output_open(&out, path, err))
    (path && pl_ends_with(path, ".mtx") ? pl_vectors_write_market : pl_vectors_write)(x,
                                                                                      out.stream);
  return pl_output_close(&out, err);
}

/* Puts a result that could not be written into a new file in the first folder that takes it. */
static void rescue(cli_run *run, const pl_vectors *x) {
  const char *folders[] = {run->args.options.checkpoint, ".", getenv("TMPDIR"), "/tmp"};
  pl_error reason = run->err;
  for (size_t i = 0; i < PL_LENGTH(folders); i++) {
    if (!folders[i] || !*folders[i]) continue;
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/planczos-result-%lld-%d.txt", folders[i], (long long)time(NULL),
             getpid());
    if (!access(path, F_OK) || write_to(path, x, &(pl_error){0})) continue;
    pl_error_clear(&run->err);
    pl_fail(&run->err, reason.status, "%s; the result is in %s instead", reason.message, path);
    return;
  }
}

static void write_result(cli_run *run, const pl_vectors *x) {
  const char *path = run->args.output;
  if (write_to(path, x, &run->err))
    rescue(run, x);
  else if (!run->args.quiet)
    fprintf(stderr, "planczos: wrote %zu verified vector%s to %s\n", pl_vectors_count(x),
            pl_plural(pl_vectors_count(x)), path ? path : "standard output");
}

/* The verdict stands in the message, whatever becomes of its proof. */
static void write_certificate(cli_run *run, const pl_vectors *u) {
  const char *path = run->args.certificate;
  pl_error verdict = run->err, failure = {0};
  if (write_to(path, u, &failure)) {
    pl_error_clear(&run->err);
    pl_fail(&run->err, failure.status, "%s; but %s", verdict.message, failure.message);
    rescue(run, u);
  } else if (!run->args.quiet) {
    fprintf(stderr, "planczos: wrote a verified certificate to %s\n", path);
  }
}

/* The report is written whatever the outcome, and its own failure does not hide that. */
static void write_report(cli_run *run, const job *j, double seconds) {
  pl_error err = {0};
  pl_output out;
  size_t vectors = run->err.status ? 0 : pl_vectors_count(j->x);
  if (!pl_output_open(&out, run->args.report, &err))
    cli_report_print(out.stream,
                     &(cli_report){&run->args, &run->err, j->system,
                                   pl_context_statistics(j->context), vectors, seconds});
  if (pl_output_close(&out, &err)) pl_fail(&run->err, err.status, "%s", err.message);
}

void cli_solve(cli_run *run) {
  double start = pl_now();
  bool root = !run->world.rank;
  if (root) cli_check_outputs(&run->args, &run->err);
  job j = {0};
  if (!pl_grid_agree(&run->world) && !open_job(run, &j, run->args.quiet)) {
    cli_adopt(run, j.context,
              j.b ? pl_solve_or_refute(j.system, &j.x, &j.u, j.b)
                  : pl_kernel(j.system, &j.x, run->args.count));
    cli_progress_finish(&j.progress, pl_context_statistics(j.context));
    if (root && j.x) write_result(run, j.x);
    if (root && j.u && run->args.certificate) write_certificate(run, j.u);
    if (root && run->args.report) write_report(run, &j, pl_now() - start);
  }
  close_job(&j);
}

static pl_status verify_solution(job *j, bool print) {
  pl_status status = pl_verify(j->system, j->x, j->b);
  size_t count = pl_vectors_count(j->x);
  if (print && !status)
    printf("ok: %zu %s%s\n", count, j->b ? "solution" : "kernel vector", pl_plural(count));
  return status;
}

static pl_status verify_certificate(job *j, bool *refuted, bool print) {
  pl_status status = pl_verify_certificate(j->system, refuted, j->x, j->b);
  size_t columns = pl_vectors_count(j->b), count = 0;
  for (size_t k = 0; !status && k < columns; k++) count += refuted[k];
  if (print && !status)
    printf("ok: right-hand side%s %s %s no solution\n", pl_plural(count),
           pl_enumerate(refuted, columns).text, count == 1 ? "has" : "have");
  return status;
}

void cli_verify(cli_run *run) {
  bool proof = run->args.certificate, print = !run->world.rank && !run->args.quiet;
  const char *path = proof ? run->args.certificate : run->args.solution;
  run->args.options.device = PL_USE_CPU;
  job j = {0};
  bool *refuted = NULL;
  if (!open_job(run, &j, true))
    cli_adopt(run, j.context,
              pl_vectors_read(j.system, &j.x, path, proof ? PL_CERTIFICATES : PL_SOLUTIONS));
  if (j.x && proof && !(refuted = calloc(pl_vectors_count(j.b), sizeof *refuted)))
    pl_fail(&run->err, PL_FAILED, "out of memory");
  if (!pl_grid_agree(&run->world)) {
    pl_status status =
        refuted ? verify_certificate(&j, refuted, print) : verify_solution(&j, print);
    if (status) pl_fail(&run->err, status, "checking %s: %s", path, pl_context_message(j.context));
  }
  free(refuted);
  close_job(&j);
}
