/* Lines and numbers of a text file, with errors that name the file and the line.
 * Once the error is set, no more lines come and every number is 0. */
#ifndef PL_SPARSE_TEXT_H
#define PL_SPARSE_TEXT_H

#include "sparse/source.h"

typedef struct {
  const char *path;
  pl_error *err;
  FILE *file;
  char *line, *at; /* the current line, and how far it has been read */
  size_t capacity;
  uint64_t line_number;
  bool line_ended; /* with a newline */
  mpz_t value;     /* the number last read */
} pl_text;

/* Opens a regular file, as input is read more than once; NULL on failure. */
FILE *pl_input_open(const char *path, pl_error *err);

/* The size of a file, or 0. */
uint64_t pl_input_bytes(const char *path);

/* Close it whether or not the file opened. */
void pl_text_open(pl_text *in, const char *path, pl_error *err);
void pl_text_close(pl_text *in);

/* Records PL_BAD_INPUT at the current line. */
void pl_text_fail(pl_text *in, const char *format, ...) PL_PRINTF(2);

/* Moves to the next line that is not blank; false at the end. */
bool pl_text_any_line(pl_text *in);

/* Likewise, but also passes over comments, which start with % or #. */
bool pl_text_line(pl_text *in);

/* The number of words that are left on the line. */
size_t pl_text_words_left(const pl_text *in);

/* The next word, valid until the next line; "" if there is none, which is an error that says `what`
 * was expected. */
const char *pl_text_word(pl_text *in, const char *what);

/* Reads a whole number of any size into `value`. It may be written as a real: 3.0, 1e3. */
void pl_text_integer(pl_text *in, const char *what);

/* A whole number from `least` to `most`. */
uint64_t pl_text_count(pl_text *in, const char *what, uint64_t least, uint64_t most);

/* An error unless the line has been read to its end. */
void pl_text_end_line(pl_text *in);

/* An error unless the header just read gives the size that the source was opened with. */
void pl_text_same_size(pl_text *in, const pl_source *source, size_t rows, size_t cols);

#endif
