/* The shape of a batch, and the arithmetic of a butterfly's indices.
 *
 * Stage b of a butterfly network pairs the entries whose indices differ in just bit b. With rows of
 * 2^n entries, the stages 0 to n − 1 of the whole array are those of every row. */
#ifndef PL_PRIMITIVES_BUTTERFLY_ROWS_H
#define PL_PRIMITIVES_BUTTERFLY_ROWS_H

#include <stdint.h>

#include "base/util.h"

enum { PL_LOG_LONGEST = 30, PL_LONGEST = 1 << PL_LOG_LONGEST };

typedef struct {
  size_t length, batch;
} pl_shape;

PL_SHARED size_t pl_entries(pl_shape rows) { return rows.length * rows.batch; }

PL_SHARED size_t pl_power(unsigned n) { return (size_t)1 << n; }

/* The least n for which 2^n ≥ x. */
static inline unsigned pl_log(size_t x) { return x > 1 ? 64 - (unsigned)__builtin_clzl(x - 1) : 0; }

/* The lower of the two indices in butterfly number `pair` of that stage. */
PL_SHARED size_t pl_lower_index(size_t pair, unsigned stage) {
  return pair + (pair >> stage << stage);
}

#endif
