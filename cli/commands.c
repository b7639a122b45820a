#include "cli/commands.h"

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
