/* Matrices and vectors in files, whatever their format. */
#ifndef PL_SPARSE_FILES_H
#define PL_SPARSE_FILES_H

#include "field/block.h"
#include "sparse/source.h"

/* Opens [A|S]; `sm_path` may be NULL, and both paths must outlive `m`. The field is the one that
 * `prime` names or, if that is NULL, the .sm header's; the two must agree. With neither, `f` is
 * zeroed. `known` is the size of A if another process has found it, and otherwise NULL. */
pl_status pl_matrix_open(pl_matrix *m, pl_field *f, const char *path, const char *sm_path,
                         const char *prime, const pl_dimensions *known, pl_error *err);

/* Reads vectors of `rows` entries into a host block, reduced mod p. `row_name` is what the
 * matrix has that many of, for the message when the file disagrees. */
pl_block pl_vectors_load(pl_pool *pool, const pl_field *f, const char *path, size_t rows,
                         const char *row_name);

/* A line for each row: decimal values, separated by a space. The caller checks the stream. */
void pl_vectors_print(FILE *stream, const pl_field *f, pl_block vectors);

#endif
