/* The work of cells.h, for all cells, on arrays in the device's memory. */
#ifndef PL_EXAMPLES_SWEEPS_H
#define PL_EXAMPLES_SWEEPS_H

#include "examples/micromag/cells.h"

/* These queue their work. */
void multiply_all(pl_device *device, product s);
void turn_all(pl_device *device, turn t);

/* This waits. Its order of summation is fixed, so a run can be repeated bit for bit. */
totals survey_all(pl_device *device, forces f, void *torques);

enum { SURVEY_PARTS = 1024 };

void multiply_gpu(pl_device *device, product s);
void turn_gpu(pl_device *device, turn t);
void survey_gpu(pl_device *device, totals parts[SURVEY_PARTS], forces f, void *torques);

#endif
