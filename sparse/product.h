/* Products of a strip, and of its transpose, with blocks of vectors: on the CPU and on the GPU. */
#ifndef PL_SPARSE_PRODUCT_H
#define PL_SPARSE_PRODUCT_H

#include "field/block.h"
#include "sparse/strip.h"

/* A strip in one back end's layout. */
typedef struct pl_product pl_product;

/* Lays the strip out in memory from the pool, after which the strip may be freed. The layout is
 * tuned for blocks of `width` columns and is right for any. NULL on failure. */
typedef pl_product *pl_layout_fn(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                 size_t width);
pl_layout_fn pl_sparse_layout_cpu, pl_sparse_layout_gpu;

/* out = diagonal·strip·in, or the same with the strip transposed; see field/vector.h for diagonals.
 * The panel is left out: in the `preset` lines, what `out` holds is added before the diagonal.
 * The blocks have the same width and do not overlap. Rows beyond the strip's are left alone. */
typedef void pl_mul_fn(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in, const uint32_t *diagonal,
                       pl_range preset);
pl_mul_fn pl_sparse_mul_cpu, pl_sparse_mul_gpu;

#endif
