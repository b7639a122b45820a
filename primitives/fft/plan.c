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
    if (length > MOST_POINTS / points)
      return pl_fail(err, PL_BAD_INPUT, "an FFT has at most 2^30 points");
    if (spec->unpadded[a] > length)
      return pl_fail(err, PL_BAD_INPUT, "cannot pad the FFT's axis %zu from %zu to %zu", a,
                     spec->unpadded[a], length);
    points *= length;
  }
  size_t last = spec->length[spec->dimensions - 1];
  if (spec->pitch && !spec->real)
    return pl_fail(err, PL_BAD_INPUT, "only a real FFT can have a pitch");
  if (spec->pitch && (spec->pitch <= last / 2 || spec->pitch > MOST_POINTS / (points / last)))
    return pl_fail(err, PL_BAD_INPUT, "an FFT of length %zu cannot have a pitch of %zu", last,
                   spec->pitch);
  points = points / last * pl_max(last, spec->pitch);
  if (!spec->batch || spec->batch > PTRDIFF_MAX / pl_fft_complex_bytes(spec->precision) / points)
    return pl_fail(err, PL_BAD_INPUT, "cannot have a batch of %zu FFTs", spec->batch);
  return PL_OK;
}

static pl_fft_axis axis_of(const pl_fft_spec *spec, size_t a, size_t outer) {
  size_t length = spec->length[a], unpadded = spec->unpadded[a] ? spec->unpadded[a] : length;
  pl_fft_axis axis = {outer, length, .unpadded = unpadded, .pitch = length, .parts = {1, {length}}};
  if (spec->real && a + 1 == spec->dimensions) {
    axis.kind = length % 2 || unpadded % 2 ? PL_FFT_REAL_AXIS : PL_FFT_PAIRED_AXIS;
    axis.pitch = spec->pitch ? spec->pitch : length / 2 + 1;
  }
  return axis;
}

static bool is_plain(const pl_fft_axis *axis) {
  return axis->kind == PL_FFT_COMPLEX_AXIS && axis->unpadded == axis->length;
}

/* Makes the last two axes one, if a tile can take them together. */
static bool merge_axes(pl_fft *plan) {
  pl_fft_axis *last = &plan->axis[plan->axes - 1], merged = last[-1];
  for (size_t i = 0; i < last->parts.count; i++)
    merged.parts.factor[merged.parts.count++] = last->parts.factor[i];
  if (!is_plain(last) || !is_plain(&merged) ||
      !pl_fft_fits_in_tile(&plan->tables, plan->batch * merged.outer, merged.parts))
    return false;
  merged.length = merged.unpadded = merged.pitch = pl_fft_product(merged.parts);
  last[-1] = merged;
  return true;
}

/* A complex axis of length 1 needs no work, and is left out unless it is the only one. */
static void set_axes(pl_fft *plan, const pl_fft_spec *spec) {
  size_t signal = 1, spectrum = 1, size = pl_fft_complex_bytes(spec->precision);
  for (size_t a = 0; a < spec->dimensions; a++) {
    pl_fft_axis axis = axis_of(spec, a, signal);
    if (axis.length > 1 || (a + 1 == spec->dimensions && (spec->real || !plan->axes)))
      plan->axis[plan->axes++] = axis;
    signal *= axis.unpadded;
  }
  while (plan->axes > 1 && merge_axes(plan)) plan->axes--;
  for (size_t a = plan->axes; a--; spectrum *= plan->axis[a].pitch) {
    size_t length = pl_fft_complex_length(&plan->axis[a]);
    plan->axis[a].inner = spectrum;
    if (!pl_fft_is_smooth(length))
      plan->axis[a].bluestein = pl_fft_bluestein_for(&plan->tables, length);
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
    pl_fail(plan->queue->device->err, PL_FAILED, "%s has too little shared memory for this FFT",
            plan->queue->device->name);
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
  *plan = (pl_fft){queue, engine_of(device), spec->batch,
                   .tables = {{.device = device}, spec->precision}};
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
size_t pl_fft_spectrum_bytes(const pl_fft *plan) {
  return plan->batch * plan->bytes[PL_FFT_INVERSE];
}
const char *pl_fft_describe(const pl_fft *plan) { return plan->schedule->description; }
