/* Where arithmetic runs: the CPU's threads, or a stream on a GPU.
 *
 * Work on a device is queued in order and returns nothing. A failure is recorded in `err`, and
 * from then on the queue does nothing, so a rank can keep its place in a collective step and report
 * at the next agreed point. */
#ifndef PL_BASE_DEVICE_H
#define PL_BASE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef enum {
  PL_HOST,   /* ordinary memory */
  PL_PINNED, /* host memory that the device copies to and from at full speed */
  PL_DEVICE  /* the device's own; on the CPU, ordinary memory */
} pl_memory;

typedef struct pl_device pl_device;

/* A pitched range: `rows` runs of `bytes` each. */
typedef struct {
  size_t rows, bytes;
} pl_extent;

/* Queues work on a device. */
typedef void pl_work_fn(void *argument);

/* See pl_device_repeat. Start it zeroed. */
typedef struct {
  void *graph;
  const void *scratch; /* the device's, when the work last ran */
  bool rehearsed;
} pl_recording;

typedef struct {
  void *(*allocate)(pl_device *, pl_memory, size_t bytes);
  void (*release)(pl_device *, pl_memory, void *);
  void (*copy)(pl_device *, void *to, size_t to_pitch, const void *from, size_t from_pitch,
               pl_extent);
  void (*zero)(pl_device *, void *to, size_t pitch, pl_extent);
  void (*wait)(pl_device *);
  void (*mark)(pl_device *);
  void (*wait_for_mark)(pl_device *);
  void (*repeat)(pl_device *, pl_recording *, pl_work_fn *, void *argument);
  void (*forget)(pl_recording *);
  void (*select)(pl_device *);
  void (*close)(pl_device *);
} pl_driver;

struct pl_device {
  const pl_driver *driver;
  pl_error *err;
  char name[128];
  bool is_gpu;
  int threads; /* for work on the host */

  /* These describe a GPU. */
  int index;
  void *stream; /* its own, unless another is put here */
  struct pl_branches *branches;
  size_t multiprocessors;
  size_t resident_threads;
  size_t memory_bytes; /* in all */
  size_t cache_bytes;  /* L2 */
  size_t shared_bytes; /* the most that a thread block can have */

  void *scratch;
  size_t scratch_bytes;
  size_t bytes_held, most_bytes_held; /* of PL_DEVICE memory, in pools and scratch */
};

void pl_device_open_cpu(pl_device *device, int threads, pl_error *err);

/* The number of usable GPUs. With none, `why` gets the reason. */
int pl_gpu_count(const char **why);

/* Makes GPU `index` the calling thread's device. Close it even if this fails. */
pl_status pl_device_open_gpu(pl_device *device, int index, int threads, pl_error *err);

/* Makes it the calling thread's device again. */
void pl_device_select(pl_device *device);

/* Counts memory that has been taken from the device. */
void pl_device_hold(pl_device *device, size_t bytes);

void pl_device_close(pl_device *device);

/* Queues a copy between any two kinds of memory. PL_HOST sources may be reused on return. */
void pl_device_copy(pl_device *device, void *to, const void *from, size_t bytes);
void pl_device_copy_2d(pl_device *device, void *to, size_t to_pitch, const void *from,
                       size_t from_pitch, pl_extent extent);

/* Queues the clearing of device memory. */
void pl_device_zero_2d(pl_device *device, void *to, size_t pitch, pl_extent extent);

/* Returns once all queued work is done. */
pl_status pl_device_wait(pl_device *device);

/* Marks the end of the work queued so far; and waits for that, but not for later work. */
void pl_device_mark(pl_device *device);
void pl_device_wait_for_mark(pl_device *device);

/* Calls `work`, or queues a recording of an earlier call, in which kernels start sooner. The work
 * must be the same each time, must not wait, and may copy only between pinned and device memory. */
void pl_device_repeat(pl_device *device, pl_recording *recording, pl_work_fn *work, void *argument);
void pl_device_forget(pl_device *device, pl_recording *recording);

/* Device memory for one operation's own use, with any content; NULL after a failure. */
void *pl_device_scratch(pl_device *device, size_t bytes);
void pl_device_drop_scratch(pl_device *device);

/* Uninitialised host memory on a cache line, to be passed to free; NULL if there is none. */
void *pl_host_allocate(size_t bytes);

/* Asks for huge pages under a large array: fewer faults to fill it, fewer TLB misses to gather. */
void pl_host_use_huge_pages(void *memory, size_t bytes);

#endif
