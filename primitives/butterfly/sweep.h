/* The stages of a butterfly network on the CPU's threads. The low stages run a block at a time,
 * while that block is in the cache. */
#ifndef PL_PRIMITIVES_BUTTERFLY_SWEEP_H
#define PL_PRIMITIVES_BUTTERFLY_SWEEP_H

#include "base/device.h"
#include "primitives/butterfly/rows.h"

/* Below this many plain numbers, waking the threads costs more than it saves. */
enum { PL_PARALLEL_ENTRIES = 1 << 15 };

/* Does the butterflies numbered from `begin` to before `end`. The range is whole groups of 2^stage,
 * or lies within one group. */
typedef void pl_butterflies_fn(const void *job, unsigned stage, size_t begin, size_t end);

typedef struct {
  pl_butterflies_fn *butterflies;
  const void *job;
  size_t entries; /* a multiple of 2^stages */
  size_t entry_bytes;
  unsigned stages;
} pl_sweep;

/* From stage 0 up; and down to stage 0. */
void pl_sweep_up(const pl_device *device, pl_sweep sweep);
void pl_sweep_down(const pl_device *device, pl_sweep sweep);

#endif
