/* The CPU's inner loop: a carry-free sum of small multiples of gathered sources. */
#ifndef PL_SPARSE_TERMS_H
#define PL_SPARSE_TERMS_H

#include "field/field.h"

typedef struct {
  uint32_t source;
  int32_t value;
} pl_term;

enum {
  PL_TERMS_AHEAD = 24,         /* the loop prefetches for this many valid terms past the end */
  PL_TILE_WORDS = PL_MAX_WORDS /* the most words of a source that it sums at once */
};

typedef struct {
  const pl_word *first; /* of source 0 */
  size_t pitch, words;  /* the second is even */
} pl_tile;

/* sums[l] = Σ value·(limb l of the source), for the 2·words limbs. `sums` has room for a whole
 * tile. */
typedef void pl_terms_fn(int64_t *sums, const pl_term *terms, size_t count, pl_tile tile);

/* The fastest that this processor runs on tiles of that many words. */
pl_terms_fn *pl_terms_kernel(size_t words);

#endif
