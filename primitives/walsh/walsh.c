/* The public transforms. */
#include "planczos/walsh.h"

#include "primitives/butterfly/call.h"
#include "primitives/prime.h"

static void check(pl_call *call, pl_walsh_direction direction, pl_shape rows) {
  pl_call_check_choice(call, "direction", (int)direction, PL_WALSH_INVERSE);
  pl_call_check_length(call, rows.length);
}

static pl_status of_numbers(pl_call call, pl_walsh_direction direction, pl_walsh_type type,
                            void *data, pl_shape rows) {
  check(&call, direction, rows);
  pl_call_check_choice(&call, "type of the Walsh transform", (int)type, PL_WALSH_FLOAT);
  data = pl_call_in_place(&call, data, rows, type == PL_WALSH_INT64 ? 8 : 4);
  if (pl_call_has_work(&call, rows) && rows.length > 1)
    call.kernels->walsh(call.device, type, data, rows, direction == PL_WALSH_INVERSE);
  return pl_call_end(&call);
}

static pl_status of_elements(pl_call call, pl_walsh_direction direction, const pl_field *f,
                             pl_word *data, pl_shape rows) {
  check(&call, direction, rows);
  data = pl_call_in_place(&call, data, rows, pl_field_bytes(f));
  if (pl_call_has_work(&call, rows) && rows.length > 1)
    call.kernels->modular(call.device, f, data, rows, NULL, direction == PL_WALSH_INVERSE);
  return pl_call_end(&call);
}

pl_status pl_walsh(pl_queue *queue, pl_walsh_direction direction, pl_walsh_type type, void *rows,
                   size_t length, size_t batch) {
  return of_numbers(pl_call_on_device(queue), direction, type, rows, (pl_shape){length, batch});
}

pl_status pl_walsh_host(pl_queue *queue, pl_walsh_direction direction, pl_walsh_type type,
                        void *rows, size_t length, size_t batch) {
  return of_numbers(pl_call_on_host(queue), direction, type, rows, (pl_shape){length, batch});
}

pl_status pl_walsh_field(pl_queue *queue, pl_walsh_direction direction, const pl_prime *prime,
                         uint64_t *rows, size_t length, size_t batch) {
  return of_elements(pl_call_on_device(queue), direction, &prime->field, rows,
                     (pl_shape){length, batch});
}

pl_status pl_walsh_field_host(pl_queue *queue, pl_walsh_direction direction, const pl_prime *prime,
                              uint64_t *rows, size_t length, size_t batch) {
  return of_elements(pl_call_on_host(queue), direction, &prime->field, rows,
                     (pl_shape){length, batch});
}
