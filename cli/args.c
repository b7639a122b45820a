/* Not getopt_long, which accepts abbreviations that a later option would make ambiguous. */
#include "cli/args.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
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

static bool read_choice(const char *text, const char *const *names, unsigned *choice) {
  for (*choice = 0; *choice < 3; ++*choice)
    if (!strcmp(text, names[*choice])) return true;
  return false;
}

/* Returns where a plain decimal such as 2.5 ends, or NULL if there is none. */
static const char *read_real(const char *text, double *out) {
  char *end;
  *out = strtod(text, &end);
  return end > text && end == text + strspn(text, "0123456789.") && *out < 1e15 ? end : NULL;
}

/* The library reads 0 as its default, so the shortest time stands in for it. */
static bool read_duration(const char *text, double *seconds) {
  const char *unit = read_real(text, seconds);
  if (!unit || strlen(unit) != 1 || !strchr("smh", *unit)) return false;
  *seconds = fmax(*seconds * (*unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1), DBL_MIN);
  return true;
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
    case CLI_REAL:
      end = read_real(value, field);
      if (!end || *end || *(double *)field <= 0)
        pl_fail(in->err, PL_BAD_INPUT, "%s takes a positive number, not '%s'", o->name, value);
      break;
    case CLI_DURATION:
      if (!read_duration(value, field))
        pl_fail(in->err, PL_BAD_INPUT, "%s takes a time such as 90s, 30m or 1.5h, not '%s'",
                o->name, value);
      break;
    case CLI_CHOICE:
      if (!read_choice(value, o->choices, field))
        pl_fail(in->err, PL_BAD_INPUT, "%s takes %s, %s or %s, not '%s'", o->name, o->choices[0],
                o->choices[1], o->choices[2], value);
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
  in->args->options.seed_is_given |= o->offset == offsetof(cli_args, options.seed);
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
  if (cli_commands[command].operand == CLI_NEEDS_OPERAND && !in->args->operand)
    pl_fail(in->err, PL_BAD_INPUT, "%s needs a %s", cli_command_name(command),
            command == CLI_WALSH ? "FILE" : "MATRIX file");
  if (in->args->options.checkpoint_seconds > 0 && !in->args->options.checkpoint)
    pl_fail(in->err, PL_BAD_INPUT, "--checkpoint-every needs --checkpoint DIR");
  if (command == CLI_VERIFY && !in->args->solution == !in->args->certificate)
    pl_fail(in->err, PL_BAD_INPUT,
            "verify needs --solution FILE or --certificate FILE, and not both");
  if (in->args->certificate && !in->args->rhs)
    pl_fail(in->err, PL_BAD_INPUT, "--certificate needs --rhs FILE");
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
