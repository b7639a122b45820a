/* Not getopt_long, which accepts abbreviations that a later option would make ambiguous. */
#include "cli/args.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "cli/usage.h"

enum { DEFAULT_WEIGHT = 150 };

typedef struct {
  cli_args *args;
  char **next;    /* the words that are left, up to a NULL */
  uint64_t given; /* bit i for cli_options[i] */
  pl_error *err;
} parser;

/* Returns where the number ends, or NULL if there is none in that range. */
static const char *read_number(const char *text, uint64_t *out, uint64_t least, uint64_t most) {
  char *end;
  errno = 0;
  *out = strtoull(text, &end, 10);
  return isdigit((unsigned char)*text) && !errno && *out >= least && *out <= most ? end : NULL;
}

static bool read_grid(const char *text, pl_options *options) {
  text = read_number(text, &options->grid_k, 1, INT32_MAX);
  if (!text || tolower((unsigned char)*text) != 'x') return false;
  text = read_number(text + 1, &options->grid_s, 1, INT32_MAX);
  return text && !*text;
}

static bool read_device(const char *text, pl_options *options) {
  static const char *const names[] = {
      [PL_USE_AUTO] = "auto", [PL_USE_CPU] = "cpu", [PL_USE_GPU] = "gpu"};
  for (options->device = PL_USE_AUTO; options->device < PL_LENGTH(names); options->device++)
    if (!strcmp(text, names[options->device])) return true;
  return false;
}

static void store(parser *in, const cli_option *o, const char *value) {
  void *field = (char *)in->args + o->offset;
  const char *end;
  switch (o->kind) {
    case CLI_FLAG: *(bool *)field = true; break;
    case CLI_TEXT: *(const char **)field = value; break;
    case CLI_NUMBER:
      end = read_number(value, field, o->least, o->most);
      if (!end || *end)
        pl_fail(in->err, PL_BAD_INPUT,
                "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", o->name, o->least,
                o->most, value);
      break;
    case CLI_GRID:
      if (!read_grid(value, &in->args->options))
        pl_fail(in->err, PL_BAD_INPUT, "--grid takes KxS, such as 2x4, not '%s'", value);
      break;
    case CLI_DEVICE:
      if (!read_device(value, &in->args->options))
        pl_fail(in->err, PL_BAD_INPUT, "--device takes auto, cpu or gpu, not '%s'", value);
      break;
  }
}

static const cli_option *find_option(cli_command command, const char *word, size_t length) {
  for (const cli_option *o = cli_options; o->name; o++) {
    bool named = strlen(o->name) == length && !strncmp(word, o->name, length);
    if ((o->commands >> command & 1) && (named || (o->alias && !strcmp(word, o->alias)))) return o;
  }
  return NULL;
}

static pl_status parse_option(parser *in, const char *word) {
  const char *command = cli_command_name(in->args->command);
  size_t length = strcspn(word, "=");
  const cli_option *o = find_option(in->args->command, word, length);
  if (!o)
    return pl_fail(in->err, PL_BAD_INPUT, "%s has no option %.*s; see 'planczos %s --help'",
                   command, (int)length, word, command);
  if (in->given >> (o - cli_options) & 1)
    return pl_fail(in->err, PL_BAD_INPUT, "%s is given twice", o->name);
  in->given |= UINT64_C(1) << (o - cli_options);

  const char *value = word[length] ? word + length + 1 : NULL;
  if (o->kind == CLI_FLAG && value)
    return pl_fail(in->err, PL_BAD_INPUT, "%s takes no value", o->name);
  if (o->kind != CLI_FLAG && !value && !(value = *in->next++))
    return pl_fail(in->err, PL_BAD_INPUT, "%s needs a value, %s", o->name, o->value);
  store(in, o, value);
  return in->err->status;
}

static void parse_operand(parser *in, const char *word) {
  cli_args *args = in->args;
  if (args->command == CLI_NONE) {
    for (cli_command c = 0; c < CLI_NONE; c++)
      if (!strcmp(word, cli_command_name(c))) args->command = c;
    if (args->command == CLI_NONE)
      pl_fail(in->err, PL_BAD_INPUT, "'%s' is not a command; see 'planczos --help'", word);
  } else if (cli_commands[args->command].operand != CLI_NO_OPERAND && !args->operand) {
    args->operand = word;
  } else {
    pl_fail(in->err, PL_BAD_INPUT, "unexpected argument '%s'", word);
  }
}

static pl_status check_complete(const parser *in) {
  cli_command command = in->args->command;
  if (command == CLI_NONE)
    return pl_fail(in->err, PL_BAD_INPUT, "no command; see 'planczos --help'");
  if (cli_commands[command].operand == CLI_NEEDS_MATRIX && !in->args->operand)
    pl_fail(in->err, PL_BAD_INPUT, "%s needs a MATRIX file", cli_command_name(command));
  for (const cli_option *o = cli_options; o->name; o++)
    if ((o->required_by >> command & 1) && !(in->given >> (o - cli_options) & 1))
      pl_fail(in->err, PL_BAD_INPUT, "%s needs %s %s", cli_command_name(command), o->name,
              o->value);
  return in->err->status;
}

pl_status cli_parse(cli_args *args, int argc, char **argv, pl_error *err) {
  *args = (cli_args){
      .command = CLI_NONE, .count = 1, .weight = DEFAULT_WEIGHT, .options = PL_OPTIONS_INIT};
  parser in = {.args = args, .next = argv + (argc > 0), .err = err};
  for (bool options = true; !err->status && *in.next;) {
    const char *word = *in.next++;
    bool option = options && word[0] == '-' && word[1];
    if (option && !strcmp(word, "--"))
      options = false;
    else if (option && (!strcmp(word, "--help") || !strcmp(word, "-h")))
      args->help = true;
    else if (option && !strcmp(word, "--version"))
      args->version = true;
    else if (option && args->command != CLI_NONE)
      parse_option(&in, word);
    else
      parse_operand(&in, word);
  }
  return err->status || args->help || args->version ? err->status : check_complete(&in);
}
