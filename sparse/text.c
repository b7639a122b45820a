#include "sparse/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"

enum { MAX_EXPONENT = 4096, DIGITS_IN_A_WORD = 19, SHOWN = 40 };
static const char blanks[] = " \t\r\n\v\f", digits[] = "0123456789", utf8_mark[] = "\xEF\xBB\xBF";

FILE *pl_input_open(const char *path, pl_error *err) {
  struct stat info;
  if (!stat(path, &info) && !S_ISREG(info.st_mode)) {
    pl_fail(err, PL_BAD_INPUT, "%s: not a regular file; input is read more than once", path);
    return NULL;
  }
  FILE *file = fopen(path, "rb");
  if (!file) pl_fail_errno(err, PL_BAD_INPUT, path, "open");
  return file;
}

uint64_t pl_input_bytes(const char *path) {
  struct stat info;
  return stat(path, &info) ? 0 : (uint64_t)info.st_size;
}

void pl_text_open(pl_text *in, const char *path, pl_error *err) {
  static char nothing[] = "";
  *in = (pl_text){.path = path, .err = err, .file = pl_input_open(path, err), .at = nothing};
  mpz_init(in->value);
}

void pl_text_close(pl_text *in) {
  if (in->file) fclose(in->file);
  free(in->line);
  mpz_clear(in->value);
}

void pl_text_fail(pl_text *in, const char *format, ...) {
  char cause[256];
  va_list args;
  va_start(args, format);
  vsnprintf(cause, sizeof cause, format, args);
  va_end(args);
  for (char *c = cause; *c; c++)
    if (!isprint((unsigned char)*c)) *c = '?'; /* it may quote the file */
  pl_fail(in->err, PL_BAD_INPUT, "%s: line %" PRIu64 ": %s", in->path, pl_max(in->line_number, 1),
          cause);
}

bool pl_text_any_line(pl_text *in) {
  while (!in->err->status) {
    ssize_t length = getline(&in->line, &in->capacity, in->file);
    if (length < 0) {
      if (!feof(in->file)) pl_fail_errno(in->err, PL_FAILED, in->path, "read");
      return false;
    }
    in->at = in->line;
    in->line_ended = in->line[length - 1] == '\n';
    if (!in->line_number++ && !strncmp(in->at, utf8_mark, strlen(utf8_mark)))
      in->at += strlen(utf8_mark);
    in->at += strspn(in->at, blanks);
    if (strlen(in->line) < (size_t)length)
      pl_text_fail(in, "binary data where text was expected");
    else if (*in->at)
      return true;
  }
  return false;
}

bool pl_text_line(pl_text *in) {
  while (pl_text_any_line(in))
    if (*in->at != '%' && *in->at != '#') return true;
  return false;
}

size_t pl_text_words_left(const pl_text *in) {
  size_t words = 0;
  for (const char *at = in->at; *at; words++) {
    at += strcspn(at, blanks);
    at += strspn(at, blanks);
  }
  return words;
}

/* Cuts the next word out of the line. */
static char *take_word(pl_text *in, const char *what) {
  char *word = in->at, *end = word + strcspn(word, blanks);
  in->at = end + strspn(end, blanks);
  if (*end) *end = '\0';
  if (!*word) pl_text_fail(in, "the line ends where the %s should be", what);
  return word;
}

const char *pl_text_word(pl_text *in, const char *what) { return take_word(in, what); }

/* A number without its sign: digits, then perhaps a fraction and an exponent. */
typedef struct {
  size_t whole, fraction; /* how many digits each has */
  long exponent;
} numeral;

static bool split_numeral(const char *text, numeral *n) {
  *n = (numeral){.whole = strspn(text, digits)};
  text += n->whole;
  if (*text == '.') {
    n->fraction = strspn(++text, digits);
    text += n->fraction;
  }
  if (*text == 'e' || *text == 'E') {
    char *end;
    n->exponent = strtol(++text, &end, 10);
    if (end == text) return false;
    text = end;
  }
  return !*text && n->whole + n->fraction;
}

/* Overwrites the text. False if the number is not whole. */
static bool evaluate_numeral(mpz_ptr out, char *text, numeral n) {
  if (n.fraction) memmove(text + n.whole, text + n.whole + 1, n.fraction);
  text[n.whole + n.fraction] = '\0';
  if (n.whole + n.fraction <= DIGITS_IN_A_WORD)
    mpz_set_ui(out, strtoul(text, NULL, 10));
  else
    mpz_set_str(out, text, 10);

  long shift = n.exponent - (long)n.fraction;
  if (!shift) return true;
  mpz_t power;
  mpz_init(power);
  mpz_ui_pow_ui(power, 10, (unsigned long)labs(shift));
  bool whole = shift > 0 || mpz_divisible_p(out, power);
  if (whole) (shift > 0 ? mpz_mul : mpz_divexact)(out, out, power);
  mpz_clear(power);
  return whole;
}

void pl_text_integer(pl_text *in, const char *what) {
  char *word = take_word(in, what), *text = word + (*word == '-' || *word == '+');
  char shown[SHOWN + 1] = {0};
  memcpy(shown, word, strnlen(word, SHOWN));
  numeral n;
  if (!split_numeral(text, &n))
    pl_text_fail(in, "the %s '%s' is not a number", what, shown);
  else if (n.exponent > MAX_EXPONENT || n.exponent < -MAX_EXPONENT)
    pl_text_fail(in, "the %s '%s' has an exponent beyond %d", what, shown, MAX_EXPONENT);
  else if (!evaluate_numeral(in->value, text, n))
    pl_text_fail(in, "the %s '%s' is not a whole number", what, shown);
  else if (*word == '-')
    mpz_neg(in->value, in->value);
  if (in->err->status) mpz_set_ui(in->value, 0);
}

uint64_t pl_text_count(pl_text *in, const char *what, uint64_t least, uint64_t most) {
  pl_text_integer(in, what);
  if (mpz_cmp_ui(in->value, least) >= 0 && mpz_cmp_ui(in->value, most) <= 0)
    return mpz_get_ui(in->value);
  char shown[SHOWN];
  gmp_snprintf(shown, sizeof shown, "%Zd", in->value);
  pl_text_fail(in, "the %s %s is out of range (%" PRIu64 " to %" PRIu64 ")", what, shown, least,
               most);
  return 0;
}

void pl_text_end_line(pl_text *in) {
  if (*in->at) pl_text_fail(in, "unexpected '%.*s' at the end", SHOWN, take_word(in, "end"));
}

void pl_text_same_size(pl_text *in, const pl_source *source, size_t rows, size_t cols) {
  if (rows != source->rows || cols != source->cols)
    pl_text_fail(in, "the file has changed since it was opened");
}
