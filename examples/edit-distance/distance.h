/* The Levenshtein distance, by Myers's bit vectors (1999).
 *
 * The table has a row for each byte of the pattern and a column for each of the text. Neighbouring
 * cells differ by −1, 0 or 1, so 64 rows of a column are two words, and a step to the next column
 * takes a few operations on them and passes one difference down to the rows below. */
#ifndef PL_EXAMPLES_DISTANCE_H
#define PL_EXAMPLES_DISTANCE_H

#include "examples/common/example.h"

typedef struct {
  const uint8_t *bytes; /* on the host */
  size_t length;
} string;

uint64_t edit_distance(pl_device *device, string a, string b);

/* Where a cell is one more, and one less, than its neighbour. */
typedef struct {
  uint64_t plus, minus;
} vertical;

typedef struct {
  uint32_t plus, minus;
} horizontal;

/* `match` has the rows that equal the column's byte. Takes the difference above the rows, and
 * returns the one in the last of them. */
PL_SHARED horizontal step_right(vertical *v, uint64_t match, horizontal above) {
  uint64_t down = match | v->minus, seeded = match | above.minus;
  uint64_t across = (((seeded & v->plus) + v->plus) ^ v->plus) | seeded;
  uint64_t plus = v->minus | ~(across | v->plus), minus = v->plus & across;
  horizontal below = {(uint32_t)(plus >> 63), (uint32_t)(minus >> 63)};
  plus = plus << 1 | above.plus, minus = minus << 1 | above.minus;
  v->plus = minus | ~(down | plus), v->minus = plus & down;
  return below;
}

/* Fills in the last column, on the host: a word for each 64 bytes of the pattern. Neither string is
 * empty. */
void last_column_gpu(pl_device *device, vertical *out, string pattern, string text);

#endif
