#include "cli/commands.h"

#include <string.h>
#include <sys/stat.h>

#include "base/output.h"
#include "base/util.h"
#include "cli/progress.h"
#include "lanczos/context.h"

pl_status cli_create_silent_context(cli_run *run, pl_context **context) {
  cli_progress progress;
  pl_options options = run->args.options;
  cli_progress_attach(&progress, &options, run->args.quiet);
  pl_status status = pl_context_create(context, run->world.all, &options);
  if (*context) (*context)->options = run->args.options;
  return cli_adopt(run, *context, status);
}

static bool same_file(const char *a, const char *b) {
  struct stat x, y;
  if (stat(a, &x)) return !strcmp(a, b);
  return S_ISREG(x.st_mode) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

void cli_check_outputs(const cli_args *args, pl_error *err) {
  enum { OUTPUTS = 4 };
  const char *prime_file = args->prime && *args->prime == '@' ? args->prime + 1 : NULL;
  const char *files[] = {args->report,  args->output, args->certificate, args->plot,
                         args->operand, args->sm,     args->rhs,         prime_file};
  for (size_t out = 0; out < OUTPUTS; out++) {
    if (!files[out]) continue;
    for (size_t other = out + 1; other < PL_LENGTH(files); other++)
      if (files[other] && same_file(files[out], files[other]))
        pl_fail(err, PL_BAD_INPUT, "%s: writing it would overwrite %s", files[out], files[other]);
    pl_output_probe(files[out], err);
  }
}
