/* All that `planczos info` says of a matrix, from one scan. Values are integers here, not residues.
 */
#ifndef PL_CLI_INFO_PORTRAIT_H
#define PL_CLI_INFO_PORTRAIT_H

#include "sparse/census.h"

enum { PORTRAIT_CELLS = 160 };

typedef struct {
  const pl_source *source;
  pl_census census;
  size_t repeats;        /* columns, not empty, that equal an earlier one */
  size_t copy, original; /* the first such, and the earlier one */

  /* The entries in each square of `side` rows and columns. */
  size_t side;
  uint64_t (*cells)[PORTRAIT_CELLS];

  struct portrait_print *prints;
} portrait;

/* Refuses a size that this machine's memory cannot hold. */
pl_status portrait_take(portrait *p, pl_pool *pool, const pl_source *source);

/* Prints the pattern and the column weights as SVG. */
void portrait_draw(FILE *out, const portrait *p);

#endif
