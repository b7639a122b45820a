/* Products by GMP on the entries as they are read. This shares no arithmetic and no layout with the
 * solver, so it is what every answer is checked against. */
#ifndef PL_SPARSE_REFERENCE_H
#define PL_SPARSE_REFERENCE_H

#include "field/block.h"
#include "sparse/source.h"

/* out −= rows `first_row` onward of M·x. The blocks are on the host. */
pl_status pl_reference_submul(pl_device *host, const pl_field *f, pl_block out, size_t first_row,
                              const pl_matrix *m, pl_block x);

/* b = diagonal·b, for a diagonal as in field/vector.h. */
void pl_reference_scale(const pl_field *f, pl_block b, const uint32_t *diagonal);

/* out = Σ a[i, a_col]·b[i, b_col] */
void pl_reference_dot(const pl_field *f, pl_word *out, pl_block a, size_t a_col, pl_block b,
                      size_t b_col);

#endif
