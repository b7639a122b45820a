#include "base/device.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void pl_host_use_huge_pages(void *memory, size_t bytes) {
  size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
  if (bytes >= HUGE_PAGE) madvise((char *)memory - into_page, into_page + bytes, MADV_HUGEPAGE);
}

void *pl_host_allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, pl_max(bytes, 1)))
    return NULL;
  pl_host_use_huge_pages(memory, bytes);
  return memory;
}

static void *cpu_allocate(pl_device *device, pl_memory where, size_t bytes) {
  (void)where;
  void *memory = pl_host_allocate(bytes);
  if (!memory) pl_fail(device->err, PL_FAILED, "out of memory (%zu bytes wanted)", bytes);
  return memory;
}

static void cpu_release(pl_device *device, pl_memory where, void *memory) {
  (void)device, (void)where;
  free(memory);
}

static void cpu_copy(pl_device *device, void *to, size_t to_pitch, const void *from,
                     size_t from_pitch, pl_extent extent) {
  (void)device;
  for (size_t i = 0; i < extent.rows; i++)
    memcpy((char *)to + i * to_pitch, (const char *)from + i * from_pitch, extent.bytes);
}

static void cpu_zero(pl_device *device, void *to, size_t pitch, pl_extent extent) {
  (void)device;
  for (size_t i = 0; i < extent.rows; i++) memset((char *)to + i * pitch, 0, extent.bytes);
}

static void cpu_nothing(pl_device *device) { (void)device; }

static void cpu_repeat(pl_device *device, pl_recording *recording, pl_work_fn *work,
                       void *argument) {
  (void)device, (void)recording;
  work(argument);
}

static const pl_driver cpu_driver = {
    .allocate = cpu_allocate,
    .release = cpu_release,
    .copy = cpu_copy,
    .zero = cpu_zero,
    .wait = cpu_nothing,
    .mark = cpu_nothing,
    .wait_for_mark = cpu_nothing,
    .repeat = cpu_repeat,
    .select = cpu_nothing,
    .close = cpu_nothing,
};

void pl_device_open_cpu(pl_device *device, int threads, pl_error *err) {
  *device = (pl_device){.driver = &cpu_driver, .err = err, .name = "CPU", .threads = threads};
}

#if !PL_CUDA
static const char no_cuda[] = "this build has no CUDA support";

int pl_gpu_count(const char **why) {
  *why = no_cuda;
  return 0;
}

pl_status pl_device_open_gpu(pl_device *device, int index, int threads, pl_error *err) {
  pl_device_open_cpu(device, threads, err);
  return pl_fail(err, PL_FAILED, "cannot use GPU %d: %s", index, no_cuda);
}
#endif

void pl_device_select(pl_device *device) { device->driver->select(device); }

void pl_device_hold(pl_device *device, size_t bytes) {
  device->bytes_held += bytes;
  device->most_bytes_held = pl_max(device->most_bytes_held, device->bytes_held);
}

void pl_device_drop_scratch(pl_device *device) {
  if (device->scratch) device->driver->release(device, PL_DEVICE, device->scratch);
  device->scratch = NULL;
  device->bytes_held -= device->scratch_bytes;
  device->scratch_bytes = 0;
}

void pl_device_close(pl_device *device) {
  if (!device->driver) return;
  pl_device_drop_scratch(device);
  device->driver->close(device);
  device->driver = NULL;
}

/* Runs that touch each other become one. */
static pl_extent merged(pl_extent extent, size_t pitch) {
  return pitch == extent.bytes ? (pl_extent){1, extent.rows * extent.bytes} : extent;
}

void pl_device_copy_2d(pl_device *device, void *to, size_t to_pitch, const void *from,
                       size_t from_pitch, pl_extent extent) {
  if (device->err->status || !extent.rows || !extent.bytes) return;
  if (to_pitch == from_pitch) extent = merged(extent, to_pitch);
  device->driver->copy(device, to, to_pitch, from, from_pitch, extent);
}

void pl_device_copy(pl_device *device, void *to, const void *from, size_t bytes) {
  pl_device_copy_2d(device, to, bytes, from, bytes, (pl_extent){1, bytes});
}

void pl_device_zero_2d(pl_device *device, void *to, size_t pitch, pl_extent extent) {
  if (device->err->status || !extent.rows || !extent.bytes) return;
  device->driver->zero(device, to, pitch, merged(extent, pitch));
}

pl_status pl_device_wait(pl_device *device) {
  device->driver->wait(device);
  return device->err->status;
}

void pl_device_mark(pl_device *device) { device->driver->mark(device); }
void pl_device_wait_for_mark(pl_device *device) { device->driver->wait_for_mark(device); }

/* The first call lets the scratch space grow. A recording is good until that moves. */
void pl_device_repeat(pl_device *device, pl_recording *recording, pl_work_fn *work,
                      void *argument) {
  if (device->err->status) return;
  if (recording->rehearsed && recording->scratch == device->scratch) {
    device->driver->repeat(device, recording, work, argument);
    return;
  }
  pl_device_forget(device, recording);
  work(argument);
  *recording = (pl_recording){.scratch = device->scratch, .rehearsed = true};
}

void pl_device_forget(pl_device *device, pl_recording *recording) {
  if (recording->graph) device->driver->forget(recording);
  *recording = (pl_recording){0};
}

void *pl_device_scratch(pl_device *device, size_t bytes) {
  if (device->err->status) return NULL;
  if (!device->scratch || bytes > device->scratch_bytes) {
    pl_device_drop_scratch(device);
    device->scratch = device->driver->allocate(device, PL_DEVICE, bytes);
    if (device->scratch) device->scratch_bytes = bytes;
    pl_device_hold(device, device->scratch_bytes);
  }
  return device->scratch;
}
