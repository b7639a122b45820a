/* Random matrices shaped like a discrete logarithm's, with a planted kernel vector.
 * docs/performance.md describes the model. A row is a function of the seed and its index. */
#ifndef PL_SPARSE_MODEL_H
#define PL_SPARSE_MODEL_H

#include "field/block.h"
#include "sparse/source.h"

enum { PL_MODEL_DENSE = 2, PL_MODEL_LEAST_ROWS = 16 };

typedef struct {
  const pl_field *f;
  size_t rows, cols; /* of A; [A|S] is square */
  size_t mean_weight;
  uint64_t seed;
  pl_block kernel; /* the planted vector; its last entry is 1 */

  /* The row last drawn. */
  pl_entry *entries;
  size_t weight;
  pl_block dense;
  bool *taken; /* for each column; all false between rows */
} pl_model;

/* `f` must outlive the model, whose memory is the pool's. */
pl_status pl_model_init(pl_model *model, pl_pool *pool, const pl_field *f, size_t rows,
                        size_t mean_weight, uint64_t seed);

void pl_model_draw_row(pl_model *model, size_t row);

/* [A|S], drawn anew at each scan. */
pl_matrix pl_model_matrix(pl_model *model);

/* Sets up the field of a random prime of exactly 2 ≤ bits ≤ 1024 bits. */
void pl_model_prime(pl_field *f, size_t bits, uint64_t seed);

/* Writes A as a .sparse.bin and S as a .sm file. The caller checks the streams. */
void pl_model_write(pl_model *model, FILE *sparse, FILE *dense);

#endif
