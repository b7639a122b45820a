/* Checks a spec, and makes its plan. */
#include "primitives/fft/plan.h"

#include <stdlib.h>

enum { MOST_POINTS = 1 << 30, ROUND_BYTES = 1 << 30 };

static pl_status check_spec(const pl_fft_spec *spec, pl_error *err) {
  if (spec->dimensions < 1 || spec->dimensions > PL_FFT_MAX_DIMENSIONS)
    return pl_fail(err, PL_BAD_INPUT, "an FFT has 1 to 3 dimensions, not %zu", spec->dimensions);
  if (spec->precision != PL_FFT_SINGLE && spec->precision != PL_FFT_DOUBLE)
    return pl_fail(err, PL_BAD_INPUT, "an FFT's precision is single or double");
  size_t points = 1;
  for (size_t a = 0; a < spec->dimensions; a++) {
    size_t length = spec->length[a];
    if (!length) return pl_fail(err, PL_BAD_INPUT, "the FFT's axis %zu has length 0", a);
    if (length > MOST_POINTS / points) return pl_fail(err, PL_BAD_INPUT, "an FFT has at most 2^30 points");
    if (spec->unpadded[a] > length)
      return pl_fail(err, PL_BAD_INPUT, "cannot pad the FFT's axis %zu from %zu to %zu", a, spec->unpadded[a], length);
    points *= length;
  }
  if (!spec->batch || spec->batch > PTRDIFF_MAX / pl_fft_complex_bytes(spec->precision) / points)
    return pl_fail(err, PL_BAD_INPUT, "cannot have a batch of %zu FFTs", spec->batch);
  return PL_OK;
}

/* A complex axis of length 1 needs no work, and is left out unless it is the only one. */
static void set_axes(pl_fft *plan, const pl_fft_spec *spec) {
  size_t signal = 1, spectrum = 1, size = pl_fft_complex_bytes(spec->precision);
  for (size_t a = 0; a < spec->dimensions; a++) {
    bool last = a + 1 == spec->dimensions;
    pl_fft_axis axis = {.outer = signal, .length = spec->length[a], .unpadded = spec->unpadded[a]};
    if (!axis.unpadded) axis.unpadded = axis.length;
    if (last && spec->real) axis.kind = axis.length % 2 || axis.unpadded % 2 ? PL_FFT_REAL_AXIS : PL_FFT_PAIRED_AXIS;
    if (axis.length > 1 || (last && (spec->real || !plan->axes))) plan->axis[plan->axes++] = axis;
    signal *= axis.unpadded;
  }
  for (size_t a = plan->axes; a--;) {
    pl_fft_axis *axis = &plan->axis[a];
    axis->inner = spectrum;
    spectrum *= axis->kind == PL_FFT_COMPLEX_AXIS ? axis->length : axis->length / 2 + 1;
    if (!pl_fft_is_smooth(pl_fft_complex_length(axis)))
      axis->bluestein = pl_fft_bluestein_for(&plan->tables, pl_fft_complex_length(axis));
  }
  plan->bytes[PL_FFT_FORWARD] = signal * (spec->real ? size / 2 : size);
  plan->bytes[PL_FFT_INVERSE] = spectrum * size;
}

static pl_fft_engine *engine_of(const pl_device *device) {
#if PL_CUDA
  if (device->is_gpu) return pl_fft_pass_gpu;
#endif
  (void)device;
  return pl_fft_pass_cpu;
}

/* Rounds bound the scratch space and the indices. */
static void prepare(pl_fft *plan, const pl_fft_spec *spec) {
  set_axes(plan, spec);
  plan->round = pl_min(plan->batch, pl_max(ROUND_BYTES / plan->bytes[PL_FFT_INVERSE], 1));
  plan->schedule = pl_fft_schedule_create(plan, (pl_fft_recipe[PL_FFT_MAX_DIMENSIONS]){0});
  if (!plan->schedule)
    pl_fail(plan->queue->device->err, PL_FAILED, "%s has too little shared memory for this FFT", plan->queue->device->name);
  else if (spec->tune)
    pl_fft_tune(plan);
}

static void release(pl_fft *plan) {
  pl_fft_schedule_free(plan->schedule);
  pl_pool_release(&plan->tables.pool);
  free(plan);
}

pl_status pl_fft_create(pl_fft **out, pl_queue *queue, const pl_fft_spec *spec) {
  pl_device *device = pl_queue_begin(queue);
  *out = NULL;
  if (check_spec(spec, device->err)) return device->err->status;
  pl_fft *plan = malloc(sizeof *plan);
  if (!plan) return pl_fail(device->err, PL_FAILED, "out of memory");
  *plan = (pl_fft){queue, engine_of(device), spec->batch, .tables = {{.device = device}, spec->precision}};
  prepare(plan, spec);
  if (pl_device_wait(device))
    release(plan);
  else
    *out = plan;
  return device->err->status;
}

/* This leaves the queue's message alone, so that a caller can tidy up before reporting. */
void pl_fft_free(pl_fft *plan) {
  if (!plan) return;
  pl_device_select(plan->queue->device);
  release(plan);
}

size_t pl_fft_signal_bytes(const pl_fft *plan) { return plan->batch * plan->bytes[PL_FFT_FORWARD]; }
size_t pl_fft_spectrum_bytes(const pl_fft *plan) { return plan->batch * plan->bytes[PL_FFT_INVERSE]; }
const char *pl_fft_describe(const pl_fft *plan) { return plan->schedule->description; }
