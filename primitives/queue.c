#include "primitives/queue.h"

#include <omp.h>
#include <stdlib.h>

typedef struct {
  pl_queue queue;
  pl_device device;
  pl_error err;
} owner;

static pl_status create(pl_queue **out, int threads) {
  owner *o = calloc(1, sizeof *o);
  *out = o ? &o->queue : NULL;
  if (!o) return PL_FAILED;
  o->queue.device = &o->device;
  pl_device_open_cpu(&o->device, threads > 0 ? threads : omp_get_max_threads(), &o->err);
  return threads < 0 ? pl_fail(&o->err, PL_BAD_INPUT, "cannot use %d threads", threads) : PL_OK;
}

pl_status pl_queue_create_cpu(pl_queue **out, int threads) { return create(out, threads); }

pl_status pl_queue_create_gpu(pl_queue **out, int gpu, void *stream) {
  if (create(out, 0)) return PL_FAILED;
  pl_device *device = (*out)->device;
  pl_status status = pl_device_open_gpu(device, gpu, device->threads, device->err);
  device->stream = stream;
  return status;
}

void pl_queue_free(pl_queue *queue) {
  if (!queue) return;
  pl_device_close(pl_queue_begin(queue));
  free(queue);
}

pl_device *pl_queue_begin(pl_queue *queue) {
  pl_error_clear(queue->device->err);
  pl_device_select(queue->device);
  return queue->device;
}

pl_status pl_queue_wait(pl_queue *queue) { return pl_device_wait(pl_queue_begin(queue)); }

const char *pl_queue_message(const pl_queue *queue) {
  return queue ? queue->device->err->message : "out of memory";
}
