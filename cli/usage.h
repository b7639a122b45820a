/* The commands and options, as tables that both the parser and --help read. */
#ifndef PL_CLI_USAGE_H
#define PL_CLI_USAGE_H

#include "cli/args.h"

typedef struct {
  const char *name, *arguments, *purpose, *example;
  enum { CLI_NO_OPERAND, CLI_MAY_HAVE_OPERAND, CLI_NEEDS_OPERAND } operand;
} cli_command_usage;

typedef enum {
  CLI_FLAG,
  CLI_TEXT,
  CLI_NUMBER,
  CLI_REAL,
  CLI_DURATION,
  CLI_GRID,
  CLI_CHOICE
} cli_value_kind;

typedef struct {
  const char *name, *value; /* "--block", "W" */
  const char *alias;
  unsigned commands, required_by; /* bit c for command c */
  cli_value_kind kind;
  size_t offset; /* of its field in cli_args */
  uint64_t least, most;
  const char *const *choices; /* the names of an enum's three values */
  const char *help;
} cli_option;

extern const cli_command_usage cli_commands[CLI_NONE];
extern const cli_option cli_options[]; /* ends with a NULL name */

#endif
