/* The public transforms and products. */
#include "primitives/ntt/plan.h"

static void run(pl_call *call, const pl_ntt_plan *plan, pl_word *data, pl_shape rows,
                bool inverse) {
  if (pl_call_has_work(call, rows) && rows.length > 1)
    call->kernels->modular(call->device, &plan->field, data, rows, plan->roots, inverse);
}

static pl_status transform(pl_call call, const pl_ntt_plan *plan, pl_ntt_direction direction,
                           pl_word *data, pl_shape rows) {
  pl_call_check_choice(&call, "direction", (int)direction, PL_NTT_INVERSE);
  pl_ntt_check_length(&call, plan, rows.length);
  data = pl_call_in_place(&call, data, rows, pl_field_bytes(&plan->field));
  run(&call, plan, data, rows, direction == PL_NTT_INVERSE);
  return pl_call_end(&call);
}

typedef struct {
  const pl_word *data;
  size_t length;
} factor;

/* Room for that many elements; NULL after a failure. */
static pl_word *reserve_factors(pl_ntt_plan *plan, size_t count) {
  if (count > plan->factors_capacity) {
    pl_pool_release(&plan->factors_pool);
    plan->factors = pl_alloc(&plan->factors_pool, PL_DEVICE, count, pl_field_bytes(&plan->field));
    plan->factors_capacity = plan->factors ? count : 0;
  }
  return plan->factors;
}

static void transform_padded(pl_call *call, const pl_ntt_plan *plan, pl_word *out, pl_shape rows,
                             factor in) {
  const size_t size = pl_field_bytes(&plan->field), pitch = rows.length * size;
  pl_device_copy_2d(call->device, out, pitch, in.data, in.length * size,
                    (pl_extent){rows.batch, in.length * size});
  pl_device_zero_2d(call->device, out + in.length * plan->field.words, pitch,
                    (pl_extent){rows.batch, pitch - in.length * size});
  run(call, plan, out, rows, false);
}

static void convolve(pl_call *call, pl_ntt_plan *plan, pl_word *out, pl_shape product, factor a,
                     factor b) {
  const pl_field *f = &plan->field;
  const pl_shape padded = {pl_power(pl_log(product.length)), product.batch};
  const size_t total = pl_entries(padded), size = pl_field_bytes(f);
  pl_word *x = reserve_factors(plan, 2 * total);
  if (!x) return;
  pl_word *y = x + total * f->words;
  transform_padded(call, plan, x, padded, a);
  transform_padded(call, plan, y, padded, b);
  if (call->err->status) return;
  call->kernels->products(call->device, f, y, y, plan->r_squared, 0, total);
  call->kernels->products(call->device, f, x, x, y, 1, total);
  run(call, plan, x, padded, true);
  pl_device_copy_2d(call->device, out, product.length * size, x, padded.length * size,
                    (pl_extent){product.batch, product.length * size});
}

static pl_status multiply(pl_call call, pl_ntt_plan *plan, pl_word *out, factor a, factor b,
                          size_t batch) {
  const pl_shape product = {a.length + b.length - 1, batch};
  const size_t size = pl_field_bytes(&plan->field);
  if (!a.length || !b.length)
    pl_fail(call.err, PL_BAD_INPUT, "a factor has no coefficients");
  else if (pl_max(pl_max(a.length, b.length), product.length) > plan->longest)
    pl_fail(call.err, PL_BAD_INPUT,
            "the product of %zu and %zu coefficients is beyond the plan's longest, %zu", a.length,
            b.length, plan->longest);
  a.data = pl_call_input(&call, a.data, (pl_shape){a.length, batch}, size);
  b.data = pl_call_input(&call, b.data, (pl_shape){b.length, batch}, size);
  out = pl_call_output(&call, out, product, size);
  if (pl_call_has_work(&call, product)) convolve(&call, plan, out, product, a, b);
  return pl_call_end(&call);
}

pl_status pl_ntt(pl_ntt_plan *plan, pl_ntt_direction direction, uint64_t *rows, size_t length,
                 size_t batch) {
  return transform(pl_call_on_device(plan->queue), plan, direction, rows,
                   (pl_shape){length, batch});
}

pl_status pl_ntt_host(pl_ntt_plan *plan, pl_ntt_direction direction, uint64_t *rows, size_t length,
                      size_t batch) {
  return transform(pl_call_on_host(plan->queue), plan, direction, rows, (pl_shape){length, batch});
}

pl_status pl_ntt_multiply(pl_ntt_plan *plan, uint64_t *out, const uint64_t *a, size_t a_length,
                          const uint64_t *b, size_t b_length, size_t batch) {
  return multiply(pl_call_on_device(plan->queue), plan, out, (factor){a, a_length},
                  (factor){b, b_length}, batch);
}

pl_status pl_ntt_multiply_host(pl_ntt_plan *plan, uint64_t *out, const uint64_t *a, size_t a_length,
                               const uint64_t *b, size_t b_length, size_t batch) {
  return multiply(pl_call_on_host(plan->queue), plan, out, (factor){a, a_length},
                  (factor){b, b_length}, batch);
}
