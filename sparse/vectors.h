/* Vectors in files, whatever their format. */
#ifndef PL_SPARSE_VECTORS_H
#define PL_SPARSE_VECTORS_H

#include <stdio.h>

#include "field/block.h"

/* What a file must hold. */
typedef struct {
  size_t rows;
  const char *row_name; /* what the system has that many of, for a message */
  size_t most_cols;     /* that memory allows */
} pl_vectors_wanted;

/* Reads them into a host block, reduced mod p. */
pl_block pl_vectors_load(pl_pool *pool, const pl_field *f, const char *path,
                         pl_vectors_wanted wanted);

/* A line for each row: decimal values, separated by a space. The caller checks the stream. */
void pl_vectors_print(FILE *stream, const pl_field *f, pl_block vectors);

/* The same as a Matrix Market array. */
void pl_vectors_print_market(FILE *stream, const pl_field *f, pl_block vectors);

#endif
