#include "cli/commands.h"

void cli_walsh(cli_run *run) { (void)run; }
