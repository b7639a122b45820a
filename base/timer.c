#include "base/timer.h"

#include <stdlib.h>

#include "base/util.h"

enum { SAMPLES = 7 };

/* A sample repeats short work for this long, to hide the wait at its end. Work that takes longer
 * than the second figure is sampled once. */
static const double SAMPLE_SECONDS = 0.01, LONG_SECONDS = 0.5;

static double sample(pl_device *device, pl_work_fn *work, void *argument, size_t repeats) {
  pl_device_wait(device);
  double start = pl_now();
  for (size_t i = 0; i < repeats; i++) work(argument);
  pl_device_wait(device);
  return (pl_now() - start) / (double)repeats;
}

double pl_time_once(pl_device *device, pl_work_fn *work, void *argument) {
  return sample(device, work, argument, 1);
}

static int compare_seconds(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double pl_time(pl_device *device, pl_work_fn *work, void *argument) {
  sample(device, work, argument, 1);
  double first = sample(device, work, argument, 1), seconds[SAMPLES];
  if (first > LONG_SECONDS || device->err->status) return first;
  for (size_t i = 0; i < SAMPLES; i++)
    seconds[i] = sample(device, work, argument, 1 + (size_t)(SAMPLE_SECONDS / (first + 1e-6)));
  qsort(seconds, SAMPLES, sizeof *seconds, compare_seconds);
  return seconds[SAMPLES / 2];
}
