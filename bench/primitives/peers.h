/* What the Walsh transform and the sorts are measured against, on each kind of device. */
#ifndef PL_BENCH_PRIMITIVES_PEERS_H
#define PL_BENCH_PRIMITIVES_PEERS_H

#include "primitives/butterfly/kernels.h"

/* Arrays in the device's memory, which a peer reads, and others that it writes. */
typedef struct {
  pl_device *device;
  const void *keys, *values;
  void *out_keys, *out_values;
  pl_sort_shape shape;
} peer_job;

typedef struct {
  const char *name;
  pl_work_fn *run; /* takes a peer_job */
} peer;

typedef struct {
  peer stagewise; /* the Walsh transform of int32, in place in out_keys, with a pass a stage */
  peer odd_even;  /* transposition sort of uint32 keys, for rows of up to 2,048 */
  peer segmented; /* a library's sort of many rows: uint32 alone, or double with 4-byte values */
  peer whole;     /* and of one row of the same */
  peer reduction; /* the least of one row of uint32 or double */
} peers;

extern const peers peers_cpu, peers_gpu;

static inline const peers *peers_of(const pl_device *device) {
#if PL_CUDA
  if (device->is_gpu) return &peers_gpu;
#endif
  (void)device;
  return &peers_cpu;
}

#endif
