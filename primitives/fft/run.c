/* Carries out a plan. */
#include "primitives/fft/plan.h"

enum {
  SCRATCH_ALIGNMENT = 256,
  STAGING_BYTES = 256 << 20 /* of a batch in ordinary memory, so much is on the GPU at a time */
};

/* A first step that would overwrite its own input goes through scratch space. */
static size_t target_of(const pl_fft_route *route, size_t i, bool in_place) {
  const pl_fft_step *step = &route->step[i];
  bool clashes =
      in_place && !i && step->target == PL_FFT_RESULT && !pl_fft_works_in_place(&step->pass);
  return clashes ? PL_FFT_SCRATCH_A : step->target;
}

static void run_round(const pl_fft *plan, const pl_fft_route *route, char *out, const char *in,
                      size_t count) {
  pl_device *device = plan->queue->device;
  size_t bytes[PL_FFT_RESULT + 1] = {0};
  for (size_t i = 0; i < route->count; i++) {
    size_t target = target_of(route, i, in == out);
    bytes[target] = pl_max(bytes[target], count * route->step[i].bytes);
  }
  size_t offset = pl_ceil_div(bytes[PL_FFT_SCRATCH_A], SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
  char *scratch = offset ? pl_device_scratch(device, offset + bytes[PL_FFT_SCRATCH_B]) : out;
  const void *from = in;
  for (size_t i = 0; i < route->count && !device->err->status; i++) {
    char *arrays[] = {scratch, scratch + offset, out};
    pl_fft_pass pass = route->step[i].pass;
    pass.lines = (uint32_t)(count * route->step[i].lines);
    pass.from = from;
    from = pass.to = arrays[target_of(route, i, in == out)];
    plan->engine(device, &pass);
  }
}

void pl_fft_run(const pl_fft *plan, pl_fft_direction direction, void *out, const void *in,
                size_t count) {
  for (size_t done = 0; done < count; done += plan->round)
    run_round(plan, &plan->schedule->route[direction], (char *)out + done * plan->bytes[!direction],
              (const char *)in + done * plan->bytes[direction], pl_min(plan->round, count - done));
}

static void run_through_gpu(const pl_fft *plan, pl_fft_direction direction, void *out,
                            const void *in, size_t count) {
  pl_pool pool = {.device = plan->queue->device};
  size_t in_bytes = plan->bytes[direction], out_bytes = plan->bytes[!direction];
  size_t most = pl_min(count, pl_ceil_div(STAGING_BYTES, in_bytes + out_bytes));
  void *from = pl_alloc(&pool, PL_DEVICE, most, in_bytes),
       *to = pl_alloc(&pool, PL_DEVICE, most, out_bytes);
  for (size_t done = 0; to && done < count; done += most) {
    size_t part = pl_min(most, count - done);
    pl_device_copy(pool.device, from, (const char *)in + done * in_bytes, part * in_bytes);
    pl_fft_run(plan, direction, to, from, part);
    pl_device_copy(pool.device, (char *)out + done * out_bytes, to, part * out_bytes);
  }
  pl_device_wait(pool.device);
  pl_pool_release(&pool);
}

void pl_fft_run_host(const pl_fft *plan, pl_fft_direction direction, void *out, const void *in,
                     size_t count) {
  (plan->queue->device->is_gpu ? run_through_gpu : pl_fft_run)(plan, direction, out, in, count);
}

pl_status pl_fft_check_arrays(const pl_fft *plan, pl_fft_direction direction, const void *out,
                              const void *in) {
  pl_error *err = pl_queue_begin(plan->queue)->err;
  uintptr_t to = (uintptr_t)out, from = (uintptr_t)in;
  size_t in_bytes = plan->batch * plan->bytes[direction],
         out_bytes = plan->batch * plan->bytes[!direction];
  size_t alignment = pl_fft_complex_bytes(plan->tables.precision);
  bool is_complex = plan->axis[plan->axes - 1].kind == PL_FFT_COMPLEX_AXIS;
  if (!out || !in) return pl_fail(err, PL_BAD_INPUT, "an array of the FFT is NULL");
  if ((to | from) % alignment)
    return pl_fail(err, PL_BAD_INPUT, "the FFT's arrays must be aligned to %zu bytes", alignment);
  if (to < from + in_bytes && from < to + out_bytes &&
      !(to == from && in_bytes == out_bytes && is_complex))
    return pl_fail(
        err, PL_BAD_INPUT,
        "the FFT's arrays overlap, and only a complex one without padding works in place");
  return err->status;
}

static pl_status call(pl_fft_runner *run, const pl_fft *plan, pl_fft_direction direction, void *out,
                      const void *in) {
  if (!pl_fft_check_arrays(plan, direction, out, in)) run(plan, direction, out, in, plan->batch);
  return plan->queue->device->err->status;
}

pl_status pl_fft_forward(pl_fft *plan, void *spectrum, const void *signal) {
  return call(pl_fft_run, plan, PL_FFT_FORWARD, spectrum, signal);
}

pl_status pl_fft_inverse(pl_fft *plan, void *signal, const void *spectrum) {
  return call(pl_fft_run, plan, PL_FFT_INVERSE, signal, spectrum);
}

pl_status pl_fft_forward_host(pl_fft *plan, void *spectrum, const void *signal) {
  return call(pl_fft_run_host, plan, PL_FFT_FORWARD, spectrum, signal);
}

pl_status pl_fft_inverse_host(pl_fft *plan, void *signal, const void *spectrum) {
  return call(pl_fft_run_host, plan, PL_FFT_INVERSE, signal, spectrum);
}
