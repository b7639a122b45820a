/* Element-wise operations on blocks, each for the CPU and for the GPU. `out` may be an input.
 *
 * A diagonal is an array of 32-bit numbers d, each standing for the element d/2^64. Applying one is
 * a single short Montgomery step, and the same in every back end and at every width. */
#ifndef PL_FIELD_VECTOR_H
#define PL_FIELD_VECTOR_H

#include "field/block.h"

/* out = diagonal·in */
typedef void pl_scale_fn(pl_device *device, const pl_field *f, pl_block out, pl_block in,
                         const uint32_t *diagonal);
pl_scale_fn pl_vector_scale_cpu, pl_vector_scale_gpu;

/* out = the sum of the blocks of its shape that are stacked in `parts` */
typedef void pl_sum_fn(pl_device *device, const pl_field *f, pl_block out, pl_block parts);
pl_sum_fn pl_vector_sum_cpu, pl_vector_sum_gpu;

/* Entries `first` onward of the endless diagonal that `key` names: uniform in [1, min(p, 2^32)). */
void pl_diagonal_random(const pl_field *f, uint32_t *out, size_t count, size_t first, uint64_t key);

/* Below this many element operations, waking the threads costs more than it saves. */
enum { PL_PARALLEL_WORK = 1024 };

#endif
