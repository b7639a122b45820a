/* What is behind a pl_queue. */
#ifndef PL_PRIMITIVES_QUEUE_H
#define PL_PRIMITIVES_QUEUE_H

#include "base/device.h"
#include "planczos/queue.h"

/* The command's selftest and benchmarks make one around a device that they have: {&device}. */
struct pl_queue {
  pl_device *device;
};

/* Starts a public call: forgets the latest failure, and selects the GPU. */
pl_device *pl_queue_begin(pl_queue *queue);

#endif
