/* Matrices in files, whatever their format. */
#ifndef PL_SPARSE_FILES_H
#define PL_SPARSE_FILES_H

#include "sparse/source.h"

/* Opens [A|S]; `sm_path` may be NULL, and both paths must outlive `m`. The field is the one that
 * `prime` names or, if that is NULL, the .sm header's; the two must agree. With neither, `f` is
 * zeroed. `known` is the size of A if another process has found it, and otherwise NULL. */
pl_status pl_matrix_open(pl_matrix *m, pl_field *f, const char *path, const char *sm_path,
                         const char *prime, const pl_dimensions *known, pl_error *err);

#endif
