#include "sparse/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "sparse/input.h"

enum {
  LONGEST_WORD = PL_MOST_DIGITS + 16, /* with a sign, a point, an exponent and quotes */
  WINDOW = 1 << 16,
  LOOKAHEAD = 4
};

static const char utf8_mark[] = "\xEF\xBB\xBF", little_mark[] = "\xFF\xFE", big_mark[] = "\xFE\xFF";

static bool starts_with(const char *text, size_t length, const char *mark) {
  return length >= strlen(mark) && !memcmp(text, mark, strlen(mark));
}

/* A row's 32-bit count has zero bytes, and so has UTF-16, but that has its mark. */
bool pl_text_recognise(const char *start, size_t length) {
  bool marked = starts_with(start, length, little_mark) || starts_with(start, length, big_mark);
  return !memchr(start, 0, length) || (marked && length > 3 && (start[2] || start[3]));
}

/* Numbers are ASCII, so the other characters need not be told apart. Returns the new length. */
static size_t narrow(const pl_text *in, char *text, size_t bytes) {
  size_t low = in->encoding == PL_UTF16_BIG;
  for (size_t i = 0; i < bytes / 2; i++)
    text[i] = (char)(text[2 * i + !low] ? '?' : text[2 * i + low]);
  return bytes / 2;
}

static size_t detect_encoding(pl_text *in, size_t bytes) {
  if (starts_with(in->at, bytes, little_mark)) in->encoding = PL_UTF16_LITTLE;
  if (starts_with(in->at, bytes, big_mark)) in->encoding = PL_UTF16_BIG;
  return in->encoding ? 1 : starts_with(in->at, bytes, utf8_mark) ? strlen(utf8_mark) : 0;
}

static void refill(pl_text *in) {
  size_t kept = (size_t)(in->end - in->at);
  in->at = memmove(in->window, in->at, kept);
  size_t got = fread(in->window + kept, 1, WINDOW, in->file);
  if (ferror(in->file)) pl_fail_errno(in->err, PL_FAILED, in->path, "read");
  if (!in->line_number) in->at += detect_encoding(in, got);
  if (in->encoding) got = narrow(in, in->window + kept, got);
  in->end = in->window + kept + got;
  *in->end = '\0';
}

/* The next character, with a few more in the window behind it; 0 at the end or after a failure. */
static inline char peek(pl_text *in) {
  if (in->err->status) return '\0';
  if (in->end - in->at < LOOKAHEAD && !feof(in->file)) refill(in);
  if (!*in->at && in->at < in->end) pl_text_fail(in, "binary data where text was expected");
  return *in->at;
}

void pl_text_open(pl_text *in, const char *path, pl_error *err) {
  static char nothing[] = "";
  *in = (pl_text){path,
                  err,
                  .word = nothing,
                  .comments = true,
                  .word_ends = PL_TEXT_SPACE,
                  .file = pl_input_open(path, err)};
  mpz_init(in->value);
  in->at = in->end = in->window = malloc(LOOKAHEAD + WINDOW + 1 + LONGEST_WORD + 1);
  if (!in->window) pl_fail(err, PL_FAILED, "out of memory");
  if (!in->window || err->status) return;
  in->word = in->window + LOOKAHEAD + WINDOW + 1;
  *in->word = '\0';
  refill(in);
}

void pl_text_close(pl_text *in) {
  if (in->file) fclose(in->file);
  free(in->window);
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

static bool ends_line(char c) { return c == '\n' || c == '\r' || !c; }

/* False if there is no other line. */
static bool leave_line(pl_text *in) {
  while (!ends_line(peek(in))) in->at += strcspn(in->at, "\r\n");
  if (!peek(in)) return false;
  in->at += in->at[0] == '\r' && in->at[1] == '\n' ? 2 : 1;
  in->line_number++;
  if (peek(in)) return true;
  in->line_number--;
  return false;
}

bool pl_text_line(pl_text *in) {
  if (!in->line_number) {
    in->line_number = 1;
    if (pl_text_more(in)) return true;
  }
  while (leave_line(in))
    if (pl_text_more(in)) return true;
  return false;
}

bool pl_text_more(pl_text *in) {
  char c;
  while ((c = peek(in)) == ' ' || c == '\t' || c == '\v' || c == '\f') in->at++;
  return !ends_line(c) && !(in->comments && (c == '%' || c == '#'));
}

/* Adds to the word of that length what the window has of it. */
static size_t extend_word(pl_text *in, size_t length, const char *what) {
  size_t more = strcspn(in->at, in->word_ends);
  if (length + more > LONGEST_WORD) {
    pl_text_fail(in, "the %s has more than %d digits", what, PL_MOST_DIGITS);
    return 0;
  }
  memcpy(in->word + length, in->at, more);
  in->at += more;
  return length + more;
}

const char *pl_text_word(pl_text *in, const char *what) {
  if (!pl_text_more(in)) pl_text_fail(in, "the line ends where the %s should be", what);
  size_t length = 0;
  for (char c = peek(in); c && !strchr(in->word_ends, c); c = peek(in)) {
    length = extend_word(in, length, what);
    if (length > 1 && in->word[length - 1] == '\\' && ends_line(peek(in)) && pl_text_line(in))
      length--;
  }
  if (!length && peek(in)) in->word[length++] = *in->at++;
  if (length || *in->word) in->word[length] = '\0';
  return in->word;
}

void pl_text_end_line(pl_text *in) {
  if (pl_text_more(in)) pl_text_fail(in, "unexpected '%.40s' at the end", pl_text_word(in, "end"));
}

void pl_text_same_size(pl_text *in, const pl_source *source, size_t rows, size_t cols) {
  if (rows != source->rows || cols != source->cols)
    pl_text_fail(in, "the file has changed since it was opened");
}
