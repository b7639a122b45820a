/* The public sorts. */
#include "planczos/sort.h"

#include "primitives/butterfly/call.h"
#include "primitives/sort/choice.h"
#include "primitives/sort/order.h"

static pl_shape check_shape(pl_call *call, pl_sort_shape shape) {
  pl_call_check_choice(call, "type of key", (int)shape.key_type, PL_KEY_DOUBLE);
  if (shape.value_bytes != 0 && shape.value_bytes != 4 && shape.value_bytes != 8)
    pl_fail(call->err, PL_BAD_INPUT, "a value has 4 or 8 bytes, not %zu", shape.value_bytes);
  if (shape.length > PL_LONGEST)
    pl_fail(call->err, PL_BAD_INPUT, "the length %zu is beyond 2^%d", shape.length, PL_LOG_LONGEST);
  return (pl_shape){shape.length, shape.batch};
}

static pl_status sort(pl_call call, pl_sort_method method, void *keys, void *values,
                      pl_sort_shape shape) {
  pl_call_check_choice(&call, "method of sorting", (int)method, PL_SORT_RADIX);
  const pl_shape rows = check_shape(&call, shape);
  keys = pl_call_in_place(&call, keys, rows, pl_key_bytes(shape.key_type));
  values = shape.value_bytes ? pl_call_in_place(&call, values, rows, shape.value_bytes) : NULL;
  if (pl_call_has_work(&call, rows) && rows.length > 1) {
    bool network = method == PL_SORT_AUTO ? pl_sort_prefers_network(call.device, shape)
                                          : method == PL_SORT_NETWORK;
    (network ? call.kernels->network : call.kernels->radix)(call.device, keys, values, shape);
  }
  return pl_call_end(&call);
}

static pl_status min_max(pl_call call, pl_ends_job job) {
  const pl_shape rows = check_shape(&call, job.shape), ends = {2, rows.batch};
  const size_t key_bytes = pl_key_bytes(job.shape.key_type), value_bytes = job.shape.value_bytes;
  if (!rows.length) pl_fail(call.err, PL_BAD_INPUT, "an empty row has no least or greatest key");
  job.keys = pl_call_input(&call, job.keys, rows, key_bytes);
  job.end_keys = pl_call_output(&call, job.end_keys, ends, key_bytes);
  if (value_bytes) {
    job.values = pl_call_input(&call, job.values, rows, value_bytes);
    job.end_values = pl_call_output(&call, job.end_values, ends, value_bytes);
  }
  void *spare = pl_device_scratch(call.device, PL_ENDS_SPARE_BYTES);
  if (pl_call_has_work(&call, rows)) call.kernels->ends(call.device, job, spare);
  return pl_call_end(&call);
}

pl_status pl_sort(pl_queue *queue, pl_sort_method method, void *keys, void *values,
                  pl_sort_shape shape) {
  return sort(pl_call_on_device(queue), method, keys, values, shape);
}

pl_status pl_sort_host(pl_queue *queue, pl_sort_method method, void *keys, void *values,
                       pl_sort_shape shape) {
  return sort(pl_call_on_host(queue), method, keys, values, shape);
}

pl_status pl_min_max(pl_queue *queue, void *end_keys, void *end_values, const void *keys,
                     const void *values, pl_sort_shape shape) {
  return min_max(pl_call_on_device(queue),
                 (pl_ends_job){end_keys, end_values, keys, values, shape});
}

pl_status pl_min_max_host(pl_queue *queue, void *end_keys, void *end_values, const void *keys,
                          const void *values, pl_sort_shape shape) {
  return min_max(pl_call_on_host(queue), (pl_ends_job){end_keys, end_values, keys, values, shape});
}
