/* The CPU's inner loop: a carry-free sum of small multiples of gathered sources. */
#ifndef PL_SPARSE_TERMS_H
#define PL_SPARSE_TERMS_H

#include "field/field.h"

/* A line's terms are three lists of words, one after another. Most coefficients are ±1, and those
 * lists hold just sources. The last holds pairs of a source and its coefficient. */
typedef enum { PL_PLUS, PL_MINUS, PL_OTHER, PL_TERM_KINDS } pl_term_kind;

enum {
  PL_TERMS_AHEAD = 32,         /* the loop reads this many words past the end, to prefetch */
  PL_TILE_WORDS = PL_MAX_WORDS /* the most words of a source that it sums at once */
};

typedef struct {
  const pl_word *first; /* of source 0 */
  size_t pitch, words;  /* the second is even */
  bool prefetch;        /* for sources that the caches may not hold */
} pl_tile;

/* sums[l] = Σ coefficient·(limb l of the source), for the 2·words limbs. `sums` has room for a
 * whole tile. The list of kind k runs from terms[start[k]] to terms[start[k + 1]]. */
typedef void pl_terms_fn(int64_t *sums, const uint32_t *terms, const uint64_t *start,
                         const pl_tile *tile);

/* The fastest that this processor runs on tiles of that many words. */
pl_terms_fn *pl_terms_kernel(size_t words);

#endif
