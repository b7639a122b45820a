/* Lines, words and numbers of a text file, with errors that name the file and the line. Only a
 * window of the file is held, however long its lines are.
 * Once the error is set, no more lines come and every number is 0. */
#ifndef PL_SPARSE_TEXT_H
#define PL_SPARSE_TEXT_H

#include "sparse/source.h"

enum { PL_MOST_DIGITS = 100000, PL_MOST_EXPONENT = 4096 };

typedef struct {
  const char *path;
  pl_error *err;
  uint64_t line_number;
  char *word;            /* the one last read */
  mpz_t value;           /* the number last read */
  bool comments;         /* a word that starts with % or # ends its line */
  const char *word_ends; /* PL_TEXT_SPACE, then any marks, which are words by themselves */

  FILE *file;
  char *window, *at, *end; /* `*end` is 0 */
  enum { PL_BYTES, PL_UTF16_LITTLE, PL_UTF16_BIG } encoding;
} pl_text;

#define PL_TEXT_SPACE " \t\r\n\v\f"

/* Close it whether or not the file opened. */
void pl_text_open(pl_text *in, const char *path, pl_error *err);
void pl_text_close(pl_text *in);

/* Whether a file that starts with these bytes is text. */
bool pl_text_recognise(const char *start, size_t length);

/* Records PL_BAD_INPUT at the current line. */
void pl_text_fail(pl_text *in, const char *format, ...) PL_PRINTF(2);

/* Moves to the next line that has a word, and leaves `at` on that; false at the end. */
bool pl_text_line(pl_text *in);

/* Whether the line has another word. */
bool pl_text_more(pl_text *in);

/* The next word; "" if there is none, which is an error that says `what` was expected. A backslash
 * at the end of a line joins it to the next. */
const char *pl_text_word(pl_text *in, const char *what);

/* Whether the word starts as a number does. */
bool pl_text_is_numeric(const pl_text *in);

/* Reads the word, or the next one, as a whole number into `value`. It may be written as a real,
 * 3.0 or 1e3, and stand in double quotes. */
void pl_text_evaluate(pl_text *in, const char *what);
void pl_text_integer(pl_text *in, const char *what);

/* A whole number from `least` to `most`. */
uint64_t pl_text_count(pl_text *in, const char *what, uint64_t least, uint64_t most);

/* An error unless the line has been read to its end. */
void pl_text_end_line(pl_text *in);

/* An error unless the header just read gives the size that the source was opened with. */
void pl_text_same_size(pl_text *in, const pl_source *source, size_t rows, size_t cols);

#endif
