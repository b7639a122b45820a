/* Where the primitives run: on the CPU's threads, or on the caller's stream of a GPU.
 *
 * A call on a GPU's queue takes pointers to that GPU's memory, queues its work and returns; on the
 * CPU it takes ordinary memory and returns when the work is done. Calls whose names end in _host
 * take ordinary memory and wait, on either. A queue holds scratch space, so one thread uses it at a
 * time. The library never prints and never exits, and needs no MPI. */
#ifndef PLANCZOS_QUEUE_H
#define PLANCZOS_QUEUE_H

#include "planczos/status.h"

PL_BEGIN_API

typedef struct pl_queue pl_queue;

/* With 0 threads, as many as OpenMP would use. After a failure, here or below, the queue is good
 * for its message and for freeing; it is NULL only if there was no memory for it. */
pl_status pl_queue_create_cpu(pl_queue **out, int threads);

/* `stream` is a cudaStream_t of GPU number `gpu`, and remains the caller's; NULL is CUDA's default
 * stream. Every call on the queue makes that GPU the calling thread's current device. */
pl_status pl_queue_create_gpu(pl_queue **out, int gpu, void *stream);

/* Free the queue's plans first. NULL is ignored. */
void pl_queue_free(pl_queue *queue);

/* Returns once all queued work is done. */
pl_status pl_queue_wait(pl_queue *queue);

/* Why the latest call on the queue, or on one of its plans, failed. */
const char *pl_queue_message(const pl_queue *queue);

PL_END_API

#endif
