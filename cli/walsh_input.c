#include "cli/walsh_input.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/butterfly/rows.h"

enum { LONGEST_WORD = 40 };

typedef struct {
  FILE *file;
  const char *path;
  int c;       /* the next character, or EOF; every kind of line end reads as '\n' */
  size_t line; /* of that character */
  size_t value_line;
  pl_list *values;
  pl_device *host;
} reader;

static bool failed(const reader *in) { return in->host->err->status != PL_OK; }

PL_PRINTF(3) static void refuse(reader *in, size_t line, const char *format, ...) {
  char cause[256];
  va_list args;
  va_start(args, format);
  vsnprintf(cause, sizeof cause, format, args);
  va_end(args);
  pl_fail(in->host->err, PL_BAD_INPUT, "%s: line %zu: %s", in->path, line, cause);
}

static void refuse_byte(reader *in, int byte) {
  refuse(in, in->line, "byte 0x%02x is out of place", byte);
}

static int peek(reader *in) { return ungetc(getc_unlocked(in->file), in->file); }

static void advance(reader *in) {
  in->line += in->c == '\n';
  in->c = getc_unlocked(in->file);
  if (in->c == '\r') in->c = peek(in) == '\n' ? getc_unlocked(in->file) : '\n';
  if (in->c == EOF && ferror(in->file))
    pl_fail_errno(in->host->err, PL_BAD_INPUT, in->path, "read");
}

/* Skips that text. False at the first character that differs, with those before it skipped. */
static bool skip_text(reader *in, const char *text) {
  for (; *text && in->c == (unsigned char)*text; text++) advance(in);
  return !*text;
}

static void skip_byte_order_mark(reader *in) {
  if (in->c == 0xef && !skip_text(in, "\xef\xbb\xbf")) refuse_byte(in, 0xef);
  if (in->c == 0xff || in->c == 0xfe)
    refuse(in, 1, "the text is not ASCII or UTF-8; save it as one of those");
}

static void skip_block_comment(reader *in) {
  const size_t line = in->line;
  skip_text(in, "/*");
  while (in->c != EOF && !(in->c == '*' && peek(in) == '/')) advance(in);
  if (!skip_text(in, "*/")) refuse(in, line, "the comment never ends");
}

static bool is_separator(int c) { return isspace(c) || (c > 0 && strchr(",;()[]{}\"'", c)); }

/* Skips separators and comments. False if nothing comes after them. */
static bool find_value(reader *in) {
  for (size_t commas = 0; !failed(in);) {
    commas += in->c == ',' || in->c == ';';
    if (in->c == '#' || (in->c == '/' && peek(in) == '/'))
      while (in->c != '\n' && in->c != EOF) advance(in);
    else if (in->c == '/' && peek(in) == '*')
      skip_block_comment(in);
    else if (is_separator(in->c))
      advance(in);
    else if (in->c != EOF && commas > 1 && in->values->count && in->line == in->value_line)
      refuse(in, in->line, "a cell is empty");
    else
      return in->c != EOF;
  }
  return false;
}

/* What stands before "=" in a declaration such as: static const uint8_t sbox[256] = {...}; */
static void skip_name(reader *in) {
  char text[LONGEST_WORD + 1] = {0};
  for (size_t i = 0; in->c != '=' && in->c != '\n' && in->c != EOF; i++, advance(in))
    if (i < LONGEST_WORD) text[i] = isprint(in->c) ? (char)in->c : '?';
  if (!skip_text(in, "="))
    refuse(in, in->line, "expected values, not '%s'; a comment starts with #", text);
}

static void append(reader *in, const void *value, size_t size) {
  if (in->values->count == PL_LONGEST)
    refuse(in, in->line, "there are more than 2^%d values", PL_LOG_LONGEST);
  void *place = failed(in) ? NULL : pl_list_push(in->values, size, in->host);
  if (place) memcpy(place, value, size);
  in->value_line = in->line;
}

static void read_bit(reader *in) {
  if (in->c == '0' || in->c == '1')
    append(in, &(uint8_t){in->c == '1'}, 1);
  else if (isprint(in->c))
    refuse(in, in->line, "'%c' is not 0 or 1%s", in->c,
           isdigit(in->c) || tolower(in->c) == 'x' ? "; for a list of values, pass --sbox" : "");
  else
    refuse_byte(in, in->c);
  advance(in);
}

static void append_number(reader *in, const char *word) {
  static const char hex_digits[] = "0123456789abcdefABCDEF";
  const bool hex = word[0] == '0' && tolower(word[1]) == 'x';
  const char *digits = hex ? word + 2 : word;
  const unsigned long long value = strtoull(digits, NULL, hex ? 16 : 10);
  if (!*digits || digits[strspn(digits, hex ? hex_digits : "0123456789")])
    refuse(
        in, in->line, "'%s' is not %s", word,
        word[strspn(word, hex_digits)] ? "a decimal or 0x number" : "decimal; hex values need 0x");
  else if (value > UINT32_MAX)
    refuse(in, in->line, "'%s' has more than 32 bits", word);
  else
    append(in, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void read_number(reader *in) {
  char word[LONGEST_WORD + 1] = {0};
  size_t length = 0;
  do {
    if (!isprint(in->c)) refuse_byte(in, in->c);
    if (length == LONGEST_WORD) refuse(in, in->line, "'%s...' is too long for a value", word);
    if (failed(in)) return;
    word[length++] = (char)in->c;
    advance(in);
  } while (in->c != EOF && in->c != '#' && in->c != '/' && !is_separator(in->c));
  append_number(in, word);
}

static void check_count(reader *in) {
  const size_t count = in->values->count, above = pl_power(pl_log(count));
  if (count < 2)
    refuse(in, in->value_line, "%s; a function has at least two",
           count ? "there is just one value" : "there are no values");
  else if (count != above)
    refuse(in, in->value_line,
           "the values end after %zu; expected a power of two, such as %zu or %zu", count,
           above / 2, above);
}

pl_status cli_read_function(pl_list *values, const char *path, bool is_sbox, pl_device *host) {
  reader in = {fopen(path, "rb"), path, 0, 1, 1, values, host};
  if (!in.file) return pl_fail_errno(host->err, PL_BAD_INPUT, path, "open");
  advance(&in);
  skip_byte_order_mark(&in);
  if (find_value(&in) && isalpha(in.c)) skip_name(&in);
  while (find_value(&in)) (is_sbox ? read_number : read_bit)(&in);
  check_count(&in);
  fclose(in.file);
  return host->err->status;
}
