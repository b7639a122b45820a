#include "primitives/butterfly/call.h"

#include <assert.h>

#include "primitives/queue.h"

enum { WIDEST_ACCESS = 16 };

pl_call pl_call_on_device(pl_queue *queue) {
  pl_device *device = pl_queue_begin(queue);
  return (pl_call){.device = device,
                   .err = device->err,
                   .kernels = pl_kernels_of(device),
                   .pool = {.device = device}};
}

pl_call pl_call_on_host(pl_queue *queue) {
  pl_call call = pl_call_on_device(queue);
  call.copies = call.device->is_gpu;
  return call;
}

pl_status pl_call_check_length(pl_call *call, size_t length) {
  if (length && !(length & (length - 1)) && length <= PL_LONGEST) return call->err->status;
  return pl_fail(call->err, PL_BAD_INPUT, "the length %zu is not a power of two up to 2^%d", length,
                 PL_LOG_LONGEST);
}

pl_status pl_call_check_choice(pl_call *call, const char *name, int value, int last) {
  if (value >= 0 && value <= last) return call->err->status;
  return pl_fail(call->err, PL_BAD_INPUT, "%d is not a %s", value, name);
}

/* Returns the array's bytes, or 0 after a failure. The bound leaves room for the kernels to round
 * rows up and to take some multiple of the array as scratch, without overflow. */
static size_t measure(pl_call *call, const void *array, pl_shape rows, size_t size) {
  if (!pl_call_has_work(call, rows)) return 0;
  size_t alignment =
      pl_min(size, call->device->is_gpu && !call->copies ? WIDEST_ACCESS : sizeof(pl_word));
  if (rows.batch > (SIZE_MAX >> 8) / size / rows.length)
    pl_fail(call->err, PL_BAD_INPUT, "no memory holds %zu rows of %zu", rows.batch, rows.length);
  else if (!array)
    pl_fail(call->err, PL_BAD_INPUT, "an array is NULL");
  else if ((uintptr_t)array % alignment)
    pl_fail(call->err, PL_BAD_INPUT, "an array does not start on a multiple of %zu bytes",
            alignment);
  return call->err->status ? 0 : pl_entries(rows) * size;
}

static void *return_later(pl_call *call, void *array, void *copy, size_t bytes) {
  assert(call->result_count < PL_LENGTH(call->results));
  call->results[call->result_count].to = array;
  call->results[call->result_count].from = copy;
  call->results[call->result_count++].bytes = bytes;
  return copy;
}

const void *pl_call_input(pl_call *call, const void *array, pl_shape rows, size_t size) {
  size_t bytes = measure(call, array, rows, size);
  if (!bytes) return NULL;
  return call->copies ? pl_upload(&call->pool, array, bytes, 1) : array;
}

void *pl_call_output(pl_call *call, void *array, pl_shape rows, size_t size) {
  size_t bytes = measure(call, array, rows, size);
  if (!bytes) return NULL;
  if (!call->copies) return array;
  return return_later(call, array, pl_alloc(&call->pool, PL_DEVICE, bytes, 1), bytes);
}

void *pl_call_in_place(pl_call *call, void *array, pl_shape rows, size_t size) {
  void *usable = pl_call_output(call, array, rows, size);
  if (call->copies) pl_device_copy(call->device, usable, array, pl_entries(rows) * size);
  return usable;
}

/* Releasing memory of a GPU waits for its work. */
pl_status pl_call_end(pl_call *call) {
  for (size_t i = 0; i < call->result_count; i++)
    pl_device_copy(call->device, call->results[i].to, call->results[i].from,
                   call->results[i].bytes);
  pl_pool_release(&call->pool);
  return call->err->status;
}
