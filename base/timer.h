/* Timing for benchmarks. */
#ifndef PL_BASE_TIMER_H
#define PL_BASE_TIMER_H

#include "base/device.h"

/* The median seconds of `work`, which queues work on the device, after a warm-up. */
double pl_time(pl_device *device, pl_work_fn *work, void *argument);

/* The seconds of a single call, for work that is too long to repeat or that spoils its input. */
double pl_time_once(pl_device *device, pl_work_fn *work, void *argument);

#endif
