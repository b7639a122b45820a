/* Vectors as people and their programs write them: docs/formats.md lists the forms. */
#ifndef PL_SPARSE_TABLE_H
#define PL_SPARSE_TABLE_H

#include "field/block.h"

/* Reads a host block, reduced mod p. The file decides its size, but where it can be read two ways,
 * the one with `rows` rows holds. `title_line` gets the last line taken for a title, or 0. */
pl_block pl_table_load(pl_pool *pool, const pl_field *f, const char *path, size_t rows,
                       uint64_t *title_line);

#endif
