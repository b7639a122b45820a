/* Random matrices shaped like a discrete logarithm's, with a planted kernel vector.
 * docs/performance.md describes the model. A row is a function of the seed and its index. */
#ifndef PL_SPARSE_MODEL_H
#define PL_SPARSE_MODEL_H

#include "field/block.h"
#include "sparse/source.h"

enum { PL_MODEL_DENSE = 2, PL_MODEL_LEAST_ROWS = 16 };

typedef struct {
  size_t rows; /* [A|S] is square */
  size_t mean_weight;
  uint64_t seed;
} pl_model_shape;

size_t pl_model_row_weight(pl_model_shape shape, size_t row);

/* Draws a row of A and returns its weight. `taken` has a flag for each column, all false before and
 * after. */
size_t pl_model_sparse_row(pl_model_shape shape, pl_entry *out, bool *taken, size_t row);

typedef struct {
  const pl_field *f;
  pl_model_shape shape;
  size_t rows, cols; /* of A */
  pl_block kernel;   /* the planted vector; its last entry is 1 */

  /* The row last drawn. */
  pl_entry *entries;
  size_t weight;
  pl_block dense;
  bool *taken;
} pl_model;

/* `f` must outlive the model, whose memory is the pool's. */
pl_status pl_model_init(pl_model *model, pl_pool *pool, const pl_field *f, size_t rows,
                        size_t mean_weight, uint64_t seed);

/* [A|S], drawn anew at each scan. */
pl_matrix pl_model_matrix(pl_model *model);

/* Sets up the field of a random prime of exactly 2 ≤ bits ≤ 1024 bits. */
void pl_model_prime(pl_field *f, size_t bits, uint64_t seed);

/* Writes A as a .sparse.bin and S as a .sm file. The caller checks the streams. */
void pl_model_write(pl_model *model, FILE *sparse, FILE *dense);

#endif
